# What the two page writers share. They get FOLDER, SECTION, VERSION and INPUTS.

# CMake's lists trip over \ ; [ and ], so control characters stand in for them until a page is
# written.
string(ASCII 1 BACKSLASH)
string(ASCII 2 SEMICOLON)
string(ASCII 3 OPEN)
string(ASCII 4 CLOSE)

function(hide_punctuation variable)
  string(REPLACE "\\" ${BACKSLASH} text "${${variable}}")
  string(REPLACE ";" ${SEMICOLON} text "${text}")
  string(REPLACE "[" ${OPEN} text "${text}")
  string(REPLACE "]" ${CLOSE} text "${text}")
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

# Sets <result> to a line of text that roff prints as it is.
function(literal result text)
  string(REPLACE "-" "\\-" text "${text}")
  string(REPLACE "'" "\\(aq" text "${text}")
  string(REPLACE "~" "\\(ti" text "${text}")
  string(REPLACE "^" "\\(ha" text "${text}")
  string(REGEX REPLACE "^\\." "\\\\&." text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# The same for a paragraph, in which `code`, @c words and functions are bold, and @p words italic.
function(prose result text)
  string(REGEX REPLACE "[ \n]+" " " text "${text}")
  string(STRIP "${text}" text)
  literal(text "${text}")
  string(REGEX REPLACE "(`([^`]+)`|@c ([A-Za-z0-9_]+))" "\\\\fB\\1\\\\fP" text "${text}")
  string(REGEX REPLACE "`|@c " "" text "${text}")
  string(REGEX REPLACE "@p ([A-Za-z0-9_]+)" "\\\\fI\\1\\\\fP" text "${text}")
  string(REGEX REPLACE "(umx_[a-z0-9_]+)\\(\\)" "\\\\fB\\1\\\\fP()" text "${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

function(write_page name summary body)
  string(TOUPPER ${name} title)
  literal(names "${name}${ARGN}")
  string(CONCAT page ".nr HY 0\n.ds AD l\n.TH ${title} ${SECTION} \"\" \"umx ${VERSION}\" \"umx manual\"\n"
                     ".nh\n.ad l\n.SH NAME\n${names} \\- ${summary}\n${body}")
  string(REPLACE ${BACKSLASH} "\\e" page "${page}")
  string(REPLACE ${SEMICOLON} ";" page "${page}")
  string(REPLACE ${OPEN} "[" page "${page}")
  string(REPLACE ${CLOSE} "]" page "${page}")
  file(WRITE ${FOLDER}/${name}.${SECTION} "${page}")
endfunction()

# Writes the section's main page from <name>.<section>.in, where @LISTING@ is what was gathered.
function(write_main_page name summary LISTING)
  file(READ ${CMAKE_CURRENT_LIST_DIR}/${name}.${SECTION}.in body)
  string(REPLACE "@LISTING@\n" "${LISTING}" body "${body}")
  write_page(${name} "${summary}" "${body}")
endfunction()
