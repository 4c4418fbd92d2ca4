warpmend_layer(workspace USES warpmend::project warpmend::sandbox PRIVATE warpmend::binary)
