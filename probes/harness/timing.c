#include "gpus/published.h"
#include "harness/gpu.h"
#include "harness/probe.h"

#include "base/util.h"

size_t timing_samples(const struct probe *probe, const struct timing *timing)
{
    int kept = timing->count - probe->effort.warm_ups;
    return kept > 0 ? (size_t)kept : 0;
}

bool timing_wants_more(const struct probe *probe, struct timing *timing)
{
    return row_ok(probe) &&
           umx_wants_sample(probe->effort.sampling, timing->seconds, timing_samples(probe, timing),
                            umx_seconds() - timing->first_ended);
}

void timing_add(const struct probe *probe, struct timing *timing, double seconds)
{
    if (timing->count == 0)
        timing->first_ended = umx_seconds();
    int sample = timing->count++ - probe->effort.warm_ups;
    timing->seconds[sample < 0 ? 0 : sample] = seconds;
}

void timing_start(struct probe *probe, struct timing *timing)
{
    if (!row_ok(probe))
        return;
    row_check_gpu(probe, gpu_wait(), "a kernel");
    if (probe->emulator)
        probe->emulator->counts(&timing->counted);
    row_check_gpu(probe, gpu_timer_start(), "recording an event");
}

void timing_stop(struct probe *probe, struct timing *timing)
{
    double seconds = 0;
    if (row_ok(probe))
        row_check_gpu(probe, gpu_timer_stop(&seconds), "the timed work");
    timing_add(probe, timing, seconds);
    if (!probe->emulator)
        return;
    struct umx_emulator_counts now;
    probe->emulator->counts(&now);
    timing->unpriced |= now.unpriced != timing->counted.unpriced;
    timing->counted.lane_instructions = now.lane_instructions - timing->counted.lane_instructions;
    timing->counted.cas_retries = now.cas_retries - timing->counted.cas_retries;
}

void timing_start_cpu(struct timing *timing)
{
    timing->started = umx_seconds();
}

void timing_stop_cpu(struct probe *probe, struct timing *timing)
{
    timing_add(probe, timing, umx_seconds() - timing->started);
    timing->unpriced |= probe->machine.emulated; /* This machine's CPU is not the modelled one. */
}

double timing_report(struct probe *probe, struct timing *timing)
{
    if (!row_ok(probe))
        return 0;
    size_t samples = timing_samples(probe, timing);
    double median = umx_median(timing->seconds, samples);
    if (timing->unpriced || median <= 0) {
        probe->row.note = timing->unpriced ? "no time: the model has no published rate for this"
                                           : "no time: too short for the clock";
        return 0;
    }
    probe->row.seconds = median;
    if (samples > 1)
        probe->row.spread = umx_known((timing->seconds[samples - 1] - timing->seconds[0]) / median);
    probe->row.samples = (double)samples;
    umx_row_set_uncertainty(&probe->row, umx_median_uncertainty(timing->seconds, samples));
    return median;
}

double timing_report_rate(struct probe *probe, struct timing *timing, size_t bytes)
{
    double seconds = timing_report(probe, timing);
    if (seconds > 0)
        probe->row.gb_per_s = (double)bytes / seconds / 1e9;
    return seconds;
}

void timing_report_published(struct probe *probe, const char *quantity, size_t bytes)
{
    const struct umx_published *figure =
        umx_published_near(probe->device.platform, quantity, bytes);
    /* A figure published with no size is the best over many sizes, so only a long run can match it.
     */
    if (!figure && (probe->row.peer.known || bytes >= 256 * UMX_MIB))
        figure = umx_published_at(probe->device.platform, quantity, 0);
    if (figure && probe->row.gb_per_s > 0)
        probe->row.documented = (struct umx_documented){.known = true,
                                                        .gb_per_s = figure->gb_per_s,
                                                        .bytes = (double)figure->bytes,
                                                        .source = figure->source};
}

size_t sweep_next(const struct probe *probe, size_t bytes, size_t largest)
{
    static const size_t sizes[] = {4 * UMX_KIB, 64 * UMX_KIB, UMX_MIB,
                                   4 * UMX_MIB, 16 * UMX_MIB, 64 * UMX_MIB};
    for (size_t i = 0; i < UMX_COUNT(sizes) && !probe->quick; i++)
        if (sizes[i] > bytes && sizes[i] < largest)
            return sizes[i];
    return bytes < largest ? largest : 0;
}
