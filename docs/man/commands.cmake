# Script: writes umx(1), and a page for each command from `umx COMMAND --help=table`, whose format
# is in lib/tools/options/help.h. INPUTS is the program.

cmake_minimum_required(VERSION 3.22)
include(${CMAKE_CURRENT_LIST_DIR}/roff.cmake)

function(lines_of_umx result)
  execute_process(COMMAND ${INPUTS} ${ARGN} OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  hide_punctuation(text)
  string(REPLACE "\n" ";" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

function(append_option name letter value words help)
  if(letter)
    set(name "${letter}\\fR, \\fB${name}")
  endif()
  literal(tag "\\fB${name}\\fR")
  if(value MATCHES "[a-z]")
    literal(tag_value " ${value}")
  elseif(NOT value STREQUAL "")
    literal(tag_value " \\fI${value}\\fR")
  endif()
  string(REPLACE "," ", " words "${words}")
  string(FIND "${help}" "${words}" listed)
  if(words MATCHES "," AND listed EQUAL -1)
    string(APPEND help ". The names are ${words}")
  endif()
  prose(help "${help}")
  set(options "${options}.TP\n${tag}${tag_value}\n${help}\n" PARENT_SCOPE)
endfunction()

function(write_command command purpose)
  lines_of_umx(lines ${command} --help=table)
  foreach(line IN LISTS lines)
    if(line MATCHES "^operands\t(.*)")
      string(REGEX REPLACE "[A-Z][A-Z.]*[A-Z]" "\\\\fI\\0\\\\fR" operands "${CMAKE_MATCH_1}")
      literal(operands "${operands}")
    elseif(line MATCHES "^summary\t(.*)")
      prose(summary "${CMAKE_MATCH_1}")
    elseif(line MATCHES "^option\t(.*)\t(.*)\t(.*)\t(.*)\t(.*)")
      append_option("${CMAKE_MATCH_1}" "${CMAKE_MATCH_2}" "${CMAKE_MATCH_3}" "${CMAKE_MATCH_4}"
                    "${CMAKE_MATCH_5}")
    elseif(line MATCHES "^example\t ? ?(.*)")
      literal(example "${CMAKE_MATCH_1}")
      string(APPEND examples "${example}\n")
    endif()
  endforeach()
  string(CONCAT body
         ".SH SYNOPSIS\n.B umx ${command}\n[\\fIOPTION\\fR]...${operands}\n"
         ".SH DESCRIPTION\n${summary}\n"
         ".SH OPTIONS\n${options}"
         ".SH EXAMPLES\n.EX\n${examples}.EE\n"
         ".SH SEE ALSO\n.BR umx (1)\nfor the environment and the exit statuses, and\n"
         ".BR libumx (3).\n")
  write_page(umx-${command} "${purpose}" "${body}")
endfunction()

lines_of_umx(usage --help)
foreach(line IN LISTS usage)
  if(line MATCHES "^  ([a-z]+)  +(.*)")
    set(command ${CMAKE_MATCH_1})
    prose(purpose "${CMAKE_MATCH_2}")
    write_command(${command} "${purpose}")
    string(APPEND listing ".TP\n.BR umx\\-${command} (1)\n${purpose}\n")
  endif()
endforeach()
write_main_page(umx "explore unified memory and XNACK on AMD GPUs" "${listing}")
