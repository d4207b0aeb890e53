# Writes the source file OUTPUT, which defines build_id() as a hash of the sources under ROOT.
cmake_minimum_required(VERSION 3.25)

file(GLOB_RECURSE files ${ROOT}/common/*.?pp ${ROOT}/controller/*.?pp ${ROOT}/trafficgen/*.?pp)
foreach(file IN LISTS files)
  file(SHA1 ${file} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA1 hash "${hashes}")
string(SUBSTRING ${hash} 0 16 id)
# An unchanged file keeps its time, so that nothing is linked again.
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT [[
#include "controller/lab/protocol/build_id.hpp"
std::uint64_t railyard::build_id() { return 0x@id@; }
]])
