# What find_package(Exelink) reads.
include("${CMAKE_CURRENT_LIST_DIR}/Exelink.cmake")
if(NOT EXELINK_EXECUTABLE)
  set(Exelink_FOUND FALSE)
  set(Exelink_NOT_FOUND_MESSAGE "exelink was not found; put it on PATH or set EXELINK_EXECUTABLE")
endif()
