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
  string(MD5 stem "${name}")
  _exelink_write_response_file("${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${stem}.exelink")
  add_test(NAME "${name}" COMMAND "${EXELINK_EXECUTABLE}" verify "@${response}" WORKING_DIRECTORY "${folder}")
endfunction()

# Sets inputs to absolute paths, and folder to where exelink runs. What a generator
# expression gives is not known yet, so then that is the source folder.
function(_exelink_find_inputs caller)
  if(NOT EXELINK_EXECUTABLE)
    message(FATAL_ERROR "${caller}: exelink was not found; put it on PATH or set EXELINK_EXECUTABLE")
  elseif(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${caller}: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT DEFINED arg_INPUTS AND NOT DEFINED arg_INPUT)
    message(FATAL_ERROR "${caller}: name the files to read with INPUTS")
  endif()
  set(inputs "")
  set(input "")
  set(folder "${CMAKE_CURRENT_BINARY_DIR}")
  set(pieces ${arg_INPUT} ${arg_INPUTS}) # which splits a quoted list too
  foreach(piece IN LISTS pieces)
    string(APPEND input "${piece}")
    string(REGEX MATCHALL "\\$<" opened "${input}")
    string(REGEX MATCHALL ">" closed "${input}")
    list(LENGTH opened opened)
    list(LENGTH closed closed)
    if(opened GREATER closed) # a list inside an expression arrives in pieces
      string(APPEND input "$<SEMICOLON>")
      continue()
    endif()
    _exelink_resolve(input)
    if(NOT IS_ABSOLUTE "${input}")
      set(folder "${CMAKE_CURRENT_SOURCE_DIR}")
    endif()
    list(APPEND inputs "${input}")
    set(input "")
  endforeach()
  list(APPEND inputs ${input})
  set(inputs "${inputs}" PARENT_SCOPE)
  set(folder "${folder}" PARENT_SCOPE)
endfunction()

# As with DEPENDS, a relative input is in the source folder if it is there, and else in
# the build folder. An exelink target stands for its output.
function(_exelink_resolve variable)
  set(name "${${variable}}")
  cmake_path(ABSOLUTE_PATH name NORMALIZE OUTPUT_VARIABLE source)
  cmake_path(ABSOLUTE_PATH name BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" NORMALIZE OUTPUT_VARIABLE built)
  get_source_file_property(generated "${source}" GENERATED)
  get_property(maker GLOBAL PROPERTY "EXELINK_MAKER ${built}")
  get_property(output GLOBAL PROPERTY "EXELINK_OUTPUT ${name}")
  if(generated OR (EXISTS "${source}" AND NOT IS_DIRECTORY "${source}"))
    set(name "${source}")
  elseif(output)
    set(name "${output}")
  elseif(maker OR NOT name MATCHES "\\$<")
    set(name "${built}")
  endif()
  set(${variable} "${name}" PARENT_SCOPE)
endfunction()

# Adds a quoted line to text for each value in a list. A generator expression may stand
# for any number of values.
function(_exelink_add_words prefix values)
  foreach(value IN LISTS ${values})
    string(REPLACE "'" "'\"'\"'" value "${value}")
    if(value MATCHES "\\$<")
      string(APPEND text "$<$<NOT:$<STREQUAL:${value},>>:'${prefix}$<JOIN:${value},'\n'${prefix}>'>\n")
    else()
      string(REPLACE ";" "'\n'${prefix}" value "${value}") # a quoted list
      string(APPEND text "'${prefix}${value}'\n")
    endif()
  endforeach()
  set(text "${text}" PARENT_SCOPE)
endfunction()

# Sets text to the flags for the parsed arguments.
function(_exelink_make_flags verb)
  set(text "")
  _exelink_add_words(--to= arg_FORMAT)
  foreach(keyword RUNTIME DUPLICATES TARGET KEEP DROP RENAME SPEC WORKGROUP KEEP_TARGET REMAP_PATH)
    string(TOLOWER "${keyword}" flag)
    string(REPLACE "_" "-" flag "${flag}")
    _exelink_add_words("--${flag}=" arg_${keyword})
  endforeach()
  if("STRIP" IN_LIST arg_KEYWORDS_MISSING_VALUES)
    set(arg_STRIP all)
  endif()
  if(verb STREQUAL "strip")
    if(NOT arg_STRIP MATCHES "\\$<")
      string(TOLOWER "${arg_STRIP}" arg_STRIP)
      string(REPLACE "," ";" arg_STRIP "${arg_STRIP}")
      string(REPLACE all "sources;locations;debug" arg_STRIP "${arg_STRIP}")
    endif()
    _exelink_add_words(-- arg_STRIP)
  else()
    _exelink_add_words(--strip= arg_STRIP)
  endif()
  if(arg_STRIPPED)
    list(APPEND arg_OPTIONS --stripped)
  endif()
  _exelink_add_words("" arg_OPTIONS)
  set(text "${text}" PARENT_SCOPE)
endfunction()

# Sets response to a file with the flags in text, and the inputs. It is rewritten only
# when it changes, so new flags rebuild the output.
function(_exelink_write_response_file stem)
  _exelink_add_words("" inputs)
  file(GENERATE OUTPUT "${stem}$<CONFIG>.rsp" CONTENT "${text}")
  set(response "${stem}$<CONFIG>.rsp" PARENT_SCOPE)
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
      _exelink_add_words("--${flag}=" arg_${keyword})
      list(APPEND outputs "${arg_${keyword}}")
    endif()
  endforeach()
  set(folders "${outputs}")
  list(TRANSFORM folders REPLACE "/[^/]*$" "/")

  # CMake and Ninja misread these characters in a depfile, and would rebuild every time.
  # DEPENDS still lists the inputs.
  set(scratch "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.exelink")
  set(depfile "")
  if(NOT "${inputs};${outputs}" MATCHES "[#$&'\"`*?^|<>]")
    set(depfile DEPFILE "${scratch}.d")
    set(path "${scratch}.d")
    _exelink_add_words(--dependency-file= path)
  endif()
  _exelink_write_response_file("${scratch}")
  set(program "")
  if(IS_ABSOLUTE "${EXELINK_EXECUTABLE}")
    set(program "${EXELINK_EXECUTABLE}")
  endif()
  cmake_path(RELATIVE_PATH arg_OUTPUT BASE_DIRECTORY "${CMAKE_BINARY_DIR}" OUTPUT_VARIABLE shown)
  add_custom_command(OUTPUT ${outputs}
    COMMAND "${CMAKE_COMMAND}" -E make_directory ${folders}
    COMMAND "${EXELINK_EXECUTABLE}" ${verb} "@${response}"
    DEPENDS ${inputs} ${program} "${response}"
    ${depfile}
    WORKING_DIRECTORY "${folder}"
    COMMENT "exelink ${verb} ${shown}"
    VERBATIM)
  # A comment here would be printed by every build.
  # cmake-lint: disable=C0113
  add_custom_target("${target}" ALL DEPENDS ${outputs})
  _exelink_order_targets("${target}")
endfunction()

# Puts a target after those that write its inputs, and before those that read its output.
# Otherwise Make would run a shared rule once for each target, side by side.
function(_exelink_order_targets target)
  foreach(input IN LISTS inputs)
    get_property(maker GLOBAL PROPERTY "EXELINK_MAKER ${input}")
    if(maker)
      add_dependencies("${target}" "${maker}")
    endif()
    set_property(GLOBAL APPEND PROPERTY "EXELINK_READERS ${input}" "${target}")
  endforeach()
  get_property(readers GLOBAL PROPERTY "EXELINK_READERS ${arg_OUTPUT}")
  foreach(reader IN LISTS readers)
    add_dependencies("${reader}" "${target}")
  endforeach()
  set_property(GLOBAL PROPERTY "EXELINK_MAKER ${arg_OUTPUT}" "${target}")
  set_property(GLOBAL PROPERTY "EXELINK_OUTPUT ${target}" "${arg_OUTPUT}")
endfunction()

cmake_policy(POP)
