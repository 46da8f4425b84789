// Plays the stream programs that test_generated.py writes to its input, a step on each line.
#include "common.h"

#include <iostream>
#include <map>
#include <sstream>

enum { INTS = 2048, STREAMS = 5, EVENTS = 3 };

struct Buffer {
    Kind kind;
    int *at;
};

static hipStream_t streams[STREAMS]; // The default one, two blocking ones and two others.
static hipEvent_t events[EVENTS];
static std::map<std::string, Buffer> buffers;

static void start_afresh()
{
    for (auto &named : buffers)
        release(named.second.kind, named.second.at);
    buffers.clear();
}

static void add_buffer(const std::string &name, int kind)
{
    buffers[name] = {Kind(kind), allocate(Kind(kind), INTS, name)};
    OK(hipMemset(buffers[name].at, 0, INTS * sizeof(int)));
    SYNC();
}

static void order(const std::string &verb, hipStream_t stream, hipEvent_t event)
{
    if (verb == "record")
        OK(hipEventRecord(event, stream));
    else if (verb == "follow")
        OK(hipStreamWaitEvent(stream, event, 0));
    else if (verb == "await-stream")
        OK(hipStreamSynchronize(stream));
    else if (verb == "await-event")
        OK(hipEventSynchronize(event));
    else if (verb == "await-all")
        SYNC();
    while (verb == "poll-event" && hipEventQuery(event) != hipSuccess)
        continue;
}

static void play(std::istream &step)
{
    std::string name, verb, buffer, other;
    int stream, event, first, count;
    step >> name >> verb >> stream >> event >> buffer >> other >> first >> count;
    int *at = buffers.count(buffer) ? buffers[buffer].at + first : nullptr;
    Range range(name);
    if (verb == "begin")
        start_afresh();
    else if (verb == "buffer")
        add_buffer(buffer, first);
    else if (verb == "gpu-write")
        STORE(at, count, streams[stream]);
    else if (verb == "gpu-read")
        LOAD(at, count, streams[stream]);
    else if (verb == "cpu-write")
        cpu_store(at, count);
    else if (verb == "cpu-read")
        cpu_load(at, count);
    else if (verb == "copy")
        OK(hipMemcpyAsync(at, buffers[other].at + first, count * sizeof *at, hipMemcpyDefault,
                          streams[stream]));
    else
        order(verb, streams[stream], events[event]);
}

int main()
{
    for (int i = 1; i < STREAMS; i++)
        OK(hipStreamCreateWithFlags(&streams[i], i < 3 ? 0 : hipStreamNonBlocking));
    for (hipEvent_t &event : events)
        OK(hipEventCreate(&event));
    for (std::string line; std::getline(std::cin, line);) {
        std::istringstream step(line);
        play(step);
    }
    start_afresh();
}
