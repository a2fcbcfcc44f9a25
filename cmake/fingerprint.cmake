# Run as a script from the project's root: writes OUTPUT, a C file that defines `store_fingerprint`
# as a hash of the names and contents of the files listed in SOURCES. Nothing of the machine, the
# compiler or the checkout's path goes into it, so that every build of one tree reads the same stores.
file(READ ${SOURCES} sources)
foreach(source ${sources})
  file(SHA256 ${source} hash)
  string(APPEND hashes "${hash} ${source}\n")
endforeach()
string(SHA256 hash "${hashes}")
string(SUBSTRING ${hash} 0 16 fingerprint)
file(WRITE ${OUTPUT}
  "#include \"npuscope/model/store.h\"\n"
  "const uint64_t store_fingerprint = 0x${fingerprint};\n")
