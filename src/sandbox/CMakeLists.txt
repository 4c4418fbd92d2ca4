warpmend_layer(sandbox USES warpmend::base)
