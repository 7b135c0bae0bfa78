# Times library calls for the scripts in bench/.
add_executable(bench_timer EXCLUDE_FROM_ALL bench/timer.c)
target_link_libraries(bench_timer PRIVATE endofit_objects)
