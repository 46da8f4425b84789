// A program of several small scenarios, of which its first argument names one. Without an
// argument it lists them, since some exist only with newer headers.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define OK(call)                                    \
    do {                                            \
        if ((call) != hipSuccess) {                 \
            fprintf(stderr, "failed: %s\n", #call); \
            exit(9);                                \
        }                                           \
    } while (0)
#define SYNC() OK(hipDeviceSynchronize())

static std::vector<std::pair<const char *, void (*)()>> scenarios;

#define SCENARIO(name)                                                  \
    static void name();                                                 \
    static int name##_listed = (scenarios.push_back({#name, name}), 0); \
    static void name()

enum : size_t { PAGE = 4096, MIB = 1 << 20 };

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 1 && i < scenarios.size(); i++)
        puts(scenarios[i].first);
    for (auto &scenario : scenarios)
        if (argc > 1 && strcmp(argv[1], scenario.first) == 0)
            return scenario.second(), 0;
    return 8;
}
