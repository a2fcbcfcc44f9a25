# add_layer(NAME FOLDER [LIBRARY...]) makes the library npuscope_NAME from every C file below FOLDER.
# It links to the layer added before it, becomes `top_layer` and joins `all_layers`.
function(add_layer name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_library(npuscope_${name} STATIC ${sources})
  target_include_directories(npuscope_${name} PRIVATE ${folder})
  target_link_libraries(npuscope_${name} PUBLIC ${top_layer} ${ARGN})
  set(top_layer npuscope_${name} PARENT_SCOPE)
  set(all_layers npuscope_${name} ${all_layers} PARENT_SCOPE)
endfunction()
