# Rules that run exelink. docs/build-systems.md is their manual.
#
#   exelink_merge(<target> OUTPUT <file> INPUTS <files>... [<option>...])
#   exelink_convert(<target> OUTPUT <file> INPUT <file> [<option>...])
#   exelink_strip(<target> OUTPUT <file> INPUT <file> [<option>...])
#   exelink_add_verify_test(<name> INPUTS <files>... [<option>...])

include_guard(GLOBAL)
if(CMAKE_VERSION VERSION_LESS 3.20)
  message(FATAL_ERROR "Exelink.cmake needs CMake 3.20 or later, for depfiles with Make")
endif()
cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

if(NOT EXELINK_EXECUTABLE)
  find_program(EXELINK_EXECUTABLE exelink
    HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin"
    NO_CMAKE_FIND_ROOT_PATH
    DOC "The exelink program")
endif()

# Links the inputs into one executable.
function(exelink_merge target)
  cmake_parse_arguments(PARSE_ARGV 1 arg ""
    "OUTPUT;FORMAT;RUNTIME;DUPLICATES;MAP"
    "INPUTS;INPUT;STRIP;TARGET;KEEP;DROP;RENAME;SPEC;WORKGROUP;OPTIONS")
  _exelink_add_rule(merge "${target}")
endfunction()

# Changes the format or revision of one input.
function(exelink_convert target)
  cmake_parse_arguments(PARSE_ARGV 1 arg ""
    "OUTPUT;FORMAT;RUNTIME;MAP"
    "INPUTS;INPUT;STRIP;TARGET;KEEP;DROP;SPEC;WORKGROUP;OPTIONS")
  _exelink_add_rule(convert "${target}")
endfunction()

# Writes a copy of one input without its debug data.
function(exelink_strip target)
  cmake_parse_arguments(PARSE_ARGV 1 arg ""
    "OUTPUT;FORMAT;RUNTIME"
    "INPUTS;INPUT;STRIP;KEEP_TARGET;REMAP_PATH;OPTIONS")
  _exelink_add_rule(strip "${target}")
endfunction()

# Adds a CTest test that runs exelink verify.
function(exelink_add_verify_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STRIPPED" "RUNTIME;TARGET" "INPUTS;INPUT;OPTIONS")
  _exelink_find_inputs(exelink_add_verify_test)
  _exelink_make_flags(verify)
  add_test(NAME "${name}" COMMAND "${EXELINK_EXECUTABLE}" verify ${flags} ${inputs})
endfunction()

# Sets inputs to absolute paths, and makers to the exelink targets that write them.
function(_exelink_find_inputs caller)
  if(NOT EXELINK_EXECUTABLE)
    message(FATAL_ERROR "${caller}: exelink was not found; put it on PATH or set EXELINK_EXECUTABLE")
  elseif(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${caller}: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT DEFINED arg_INPUTS AND NOT DEFINED arg_INPUT)
    message(FATAL_ERROR "${caller}: name the files to read with INPUTS")
  endif()
  set(inputs "")
  set(makers "")
  foreach(input IN LISTS arg_INPUT arg_INPUTS)
    if(NOT input MATCHES "^\\$<")
      _exelink_resolve(input)
      get_property(maker GLOBAL PROPERTY "EXELINK_MAKER ${input}")
      list(APPEND makers ${maker})
    endif()
    list(APPEND inputs "${input}")
  endforeach()
  set(inputs "${inputs}" PARENT_SCOPE)
  set(makers "${makers}" PARENT_SCOPE)
endfunction()

# A relative input is in the source folder, unless it is not there and names an
# exelink target or what an earlier rule writes.
function(_exelink_resolve variable)
  set(name "${${variable}}")
  cmake_path(ABSOLUTE_PATH name NORMALIZE OUTPUT_VARIABLE path)
  if(NOT EXISTS "${path}" OR IS_DIRECTORY "${path}")
    cmake_path(ABSOLUTE_PATH name BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE OUTPUT_VARIABLE built)
    get_source_file_property(generated "${built}" GENERATED)
    get_property(output GLOBAL PROPERTY "EXELINK_OUTPUT ${name}")
    if(generated)
      set(path "${built}")
    elseif(output)
      set(path "${output}")
    endif()
  endif()
  set(${variable} "${path}" PARENT_SCOPE)
endfunction()

# Sets flags from the parsed arguments.
function(_exelink_make_flags verb)
  set(flags "")
  foreach(value IN LISTS arg_FORMAT)
    list(APPEND flags "--to=${value}")
  endforeach()
  foreach(keyword RUNTIME DUPLICATES TARGET KEEP DROP RENAME SPEC WORKGROUP KEEP_TARGET REMAP_PATH)
    string(TOLOWER "${keyword}" flag)
    string(REPLACE "_" "-" flag "${flag}")
    foreach(value IN LISTS arg_${keyword})
      list(APPEND flags "--${flag}=${value}")
    endforeach()
  endforeach()
  if("STRIP" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    set(arg_STRIP all)
  endif()
  string(TOLOWER "${arg_STRIP}" kinds)
  foreach(kind IN LISTS kinds)
    if(NOT verb STREQUAL "strip")
      list(APPEND flags "--strip=${kind}")
    elseif(kind STREQUAL "all")
      list(APPEND flags --sources --locations --debug)
    else()
      list(APPEND flags "--${kind}")
    endif()
  endforeach()
  if(arg_STRIPPED)
    list(APPEND flags --stripped)
  endif()
  list(APPEND flags ${arg_OPTIONS})
  set(flags "${flags}" PARENT_SCOPE)
endfunction()

# Adds the command that writes OUTPUT, and a target that is built by default.
function(_exelink_add_rule verb target)
  _exelink_find_inputs(exelink_${verb})
  _exelink_make_flags(${verb})
  if(NOT DEFINED arg_OUTPUT)
    message(FATAL_ERROR "exelink_${verb}: name the file to write with OUTPUT")
  endif()
  set(outputs "")
  foreach(keyword OUTPUT MAP)
    if(DEFINED arg_${keyword})
      cmake_path(ABSOLUTE_PATH arg_${keyword} BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE)
      string(TOLOWER "${keyword}" flag)
      list(APPEND flags "--${flag}=${arg_${keyword}}")
      list(APPEND outputs "${arg_${keyword}}")
    endif()
  endforeach()
  set(folders "${outputs}")
  list(TRANSFORM folders REPLACE "/[^/]*$" "/")

  # The response file is rewritten only when it changes, so new flags rebuild the output.
  set(scratch "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.exelink")
  set(words ${flags} "--dependency-file=${scratch}.d" ${inputs})
  list(TRANSFORM words REPLACE "'" "'\"'\"'")
  list(JOIN words "'\n'" text)
  file(GENERATE OUTPUT "${scratch}$<CONFIG>.rsp" CONTENT "'${text}'\n")
  set(program "")
  if(IS_ABSOLUTE "${EXELINK_EXECUTABLE}")
    set(program "${EXELINK_EXECUTABLE}")
  endif()
  cmake_path(RELATIVE_PATH arg_OUTPUT BASE_DIRECTORY "${CMAKE_BINARY_DIR}" OUTPUT_VARIABLE shown)
  add_custom_command(OUTPUT ${outputs}
    COMMAND "${CMAKE_COMMAND}" -E make_directory ${folders}
    COMMAND "${EXELINK_EXECUTABLE}" ${verb} "@${scratch}$<CONFIG>.rsp"
    DEPENDS ${inputs} ${program} "${scratch}$<CONFIG>.rsp"
    DEPFILE "${scratch}.d"
    COMMENT "exelink ${verb} ${shown}"
    VERBATIM)
  add_custom_target("${target}" ALL DEPENDS ${outputs})

  # Without this, Make would run a shared rule once for each target, side by side.
  if(makers)
    add_dependencies("${target}" ${makers})
  endif()
  set_property(GLOBAL PROPERTY "EXELINK_MAKER ${arg_OUTPUT}" "${target}")
  set_property(GLOBAL PROPERTY "EXELINK_OUTPUT ${target}" "${arg_OUTPUT}")
endfunction()

cmake_policy(POP)
