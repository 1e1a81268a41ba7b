/* Preloaded, this makes a process believe that the machine has 64 cores. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sched.h>
#include <unistd.h>

#define CORES 64

long sysconf(int name) {
    if (name == _SC_NPROCESSORS_CONF || name == _SC_NPROCESSORS_ONLN) return CORES;
    return ((long (*)(int))dlsym(RTLD_NEXT, "sysconf"))(name);
}

int get_nprocs(void) { return CORES; }

int get_nprocs_conf(void) { return CORES; }

int sched_getaffinity(pid_t process, size_t size, cpu_set_t *cores) {
    CPU_ZERO_S(size, cores);
    for (int core = 0; core < CORES; core++) CPU_SET_S(core, size, cores);
    return 0;
}
