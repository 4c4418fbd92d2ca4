warpmend_layer(capture USES warpmend::machine)
warpmend_embed(warpmend_capture FUNCTION capture_agent BASE ${PROJECT_BINARY_DIR}/agents
  FILES ${PROJECT_BINARY_DIR}/agents/libcapture.so DEPENDS capture)
warpmend_embed(warpmend_capture FUNCTION read_log_agent BASE ${PROJECT_BINARY_DIR}/agents
  FILES ${PROJECT_BINARY_DIR}/agents/libread_log.so DEPENDS read_log)
