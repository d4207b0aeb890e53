railyard_library(diagnose PUBLIC railyard::fabric railyard::observation)

# The diagnosis is blind: neither it nor what it observes may know of faults, or of a lab.
file(GLOB blind_sources *.cpp *.hpp ../observation/*.cpp ../observation/*.hpp)
foreach(source IN LISTS blind_sources)
  file(STRINGS ${source} includes REGEX "^#include \"")
  list(FILTER includes EXCLUDE REGEX
       "\"(common/|controller/(diagnose/|observation/|fabric/(fabric|qos)\\.hpp))")
  if(includes)
    message(FATAL_ERROR "${source} must stay blind to faults, and has ${includes}")
  endif()
endforeach()
