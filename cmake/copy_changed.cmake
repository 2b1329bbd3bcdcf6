# A script: copies the files below FROM to TO, but leaves alone those that are equal there.
file(GLOB_RECURSE names RELATIVE ${FROM} ${FROM}/*)
foreach(name IN LISTS names)
  configure_file(${FROM}/${name} ${TO}/${name} COPYONLY)
endforeach()
