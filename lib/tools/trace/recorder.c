#include "tools/trace/recorder.h"

#include "base/error.h"
#include "base/output.h"
#include "base/text.h"
#include "base/util.h"
#include "journal/reader.h"
#include "tools/launch/rank.h"
#include "tools/trace/coverage.h"
#include "tools/trace/document.h"
#include "tools/trace/filter.h"
#include "tools/trace/fold.h"
#include "tools/trace/keep.h"
#include "tools/trace/model/apply.h"
#include "tools/trace/sites.h"
#include "tools/trace/timeline.h"
#include "tools/trace/verdict.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

/* At half a microsecond for each record, the ring fills in 15 ms. A nap must be shorter. */
enum { LONGEST_NAP_MS = 8 };

struct recorder {
    const struct recording *recording;
    struct journal journal;
    struct model model;
    struct umx_output timeline_file;
    struct timeline timeline;
    struct run run;
    struct ending ending;
};

static void take_record(const struct record *record, const void *payload, void *context)
{
    struct recorder *recorder = context;
    model_apply(&recorder->model, record, payload);
    if (recorder->timeline.stream)
        timeline_add(&recorder->timeline, &recorder->model, record);
}

static void follow(struct recorder *recorder, struct supervisor supervisor)
{
    double start = umx_seconds();
    recorder->run.date = time(NULL);
    supervisor_start(supervisor, recorder->journal.path);
    for (int nap = 1; !supervisor_await(supervisor, nap, &recorder->ending);)
        nap = journal_drain(&recorder->journal, take_record, recorder)
                  ? 1
                  : MIN(2 * nap, LONGEST_NAP_MS);
    recorder->run.seconds = umx_seconds() - start;
    journal_drain(&recorder->journal, take_record, recorder);
    recorder->run.ended = recorder->ending.known;
    recorder->run.left_running = recorder->ending.left_running;
    recorder->run.status = recorder->ending.status;
}

/** The document for the file that a process belongs in, which is added if it is new. */
static json_t *document_for(json_t *documents, const struct recorder *recorder, int rank, pid_t pid)
{
    const char *pattern = recorder->recording->report.path;
    struct umx_text name = rank_name_file(pattern ? pattern : "", rank, pid);
    if (!json_object_get(documents, name.text))
        json_object_set_new_nocheck(documents, name.text, document_start(&recorder->run));
    return json_object_get(documents, name.text);
}

/** @param one  All processes go in one document, whatever the name of its file. */
static json_t *make_documents(struct recorder *recorder, struct code *code, bool one)
{
    json_t *documents = json_object(), *document;
    const char *name;
    for (const struct process *process = recorder->model.first; process; process = process->next)
        if (process->has_runtime)
            document_add(document_for(documents, recorder, one ? -1 : (int)process->rank,
                                      one ? 0 : process->pid),
                         &recorder->run, process, code);
    if (!json_object_size(documents))
        document_for(documents, recorder, -1, recorder->ending.pid);
    json_object_foreach (documents, name, document) {
        document_finish(document, &recorder->run, &recorder->model, code);
        filter_suppress(recorder->recording->suppress, document);
        fold_leaks(document);
    }
    return documents;
}

/* The summary is written in one piece, so that the summaries of a job's ranks do not mix. */
static void print_summary(const json_t *document)
{
    char *text;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        model_out_of_memory();
    document_print(document, stream);
    if (ferror(stream) || fclose(stream) != 0 || !text)
        model_out_of_memory();
    fwrite(text, 1, length, stderr);
    free(text);
}

static umx_status write_documents(const struct report_target *report, json_t *files,
                                  const json_t *whole)
{
    const char *name;
    json_t *document;
    json_object_foreach (report->path ? files : NULL, name, document) {
        UMX_TRY(rank_make_folders(name));
        UMX_TRY(keep_earlier_trace(name, document));
        UMX_TRY(report_write(&(struct report_target){.path = name}, document));
    }
    return report_write(&(struct report_target){.json = report->json}, whole);
}

static umx_status conclude(struct recorder *recorder, int *verdict)
{
    const struct recording *recording = recorder->recording;
    struct code code = {.journal = recorder->journal.path};
    model_finish(&recorder->model);
    recorder->run.was_loaded =
        access(umx_text(JOURNAL_LOADED_FILE, recorder->journal.path).text, F_OK) == 0;
    recorder->run.has_lines = sites_resolve(&recorder->model);
    json_t *files = make_documents(recorder, &code, false);
    json_t *all =
        json_object_size(files) == 1 ? json_incref(files) : make_documents(recorder, &code, true);
    const json_t *whole = json_object_iter_value(json_object_iter(all));
    journal_remove(&recorder->journal);

    if (!recording->quiet)
        print_summary(whole);
    umx_status status = write_documents(&recording->report, files, whole);
    *verdict = verdict_of(recording->fail_on, &recorder->model, whole);
    if (!status && *verdict == EXIT_CANNOT_TELL && recording->quiet)
        fprintf(stderr, "umx: --fail-on cannot tell. %s\n",
                json_string_value(json_array_get(coverage_reasons(whole), 0)));
    json_decref(files);
    json_decref(all);
    return status;
}

static bool close_timeline(struct recorder *recorder)
{
    if (!recorder->timeline.stream)
        return true;
    timeline_finish(&recorder->timeline);
    if (!recorder->ending.ran)
        umx_output_discard(&recorder->timeline_file);
    else if (umx_output_commit(&recorder->timeline_file))
        return fprintf(stderr, "umx: %s\n", umx_last_error()), false;
    return true;
}

static struct recorder the_recorder;

/* Cleans up if the recorder ends early. That can be for lack of memory, so this allocates nothing.
 * The program then runs on without being traced. */
static void tidy_up(void)
{
    if (the_recorder.timeline_file.stream)
        umx_output_discard(&the_recorder.timeline_file);
    if (the_recorder.journal.ring)
        journal_remove(&the_recorder.journal);
}

umx_status recorder_run(const struct recording *recording, struct supervisor supervisor,
                        int *verdict)
{
    the_recorder.recording = recording;
    the_recorder.run.command = recording->command;
    the_recorder.run.witnessed = the_recorder.model.witnessed = recording->witnessed;
    the_recorder.run.checks = the_recorder.model.checks = recording->checks;
    the_recorder.model.journal = the_recorder.journal.path;
    if (journal_create(&the_recorder.journal))
        return umx_fail(UMX_ERR_RUNTIME, "%s", umx_last_error());
    atexit(tidy_up);
    at_quick_exit(tidy_up);
    if (recording->timeline && umx_output_open(&the_recorder.timeline_file, recording->timeline))
        return umx_fail(UMX_ERR_INVALID, "--timeline: %s", umx_last_error());
    the_recorder.timeline.stream = the_recorder.timeline_file.stream;
    if (the_recorder.timeline.stream)
        timeline_start(&the_recorder.timeline);
    follow(&the_recorder, supervisor);
    bool written = close_timeline(&the_recorder);
    if (the_recorder.ending.ran)
        UMX_TRY(conclude(&the_recorder, verdict));
    if (!the_recorder.ending.ran || !written)
        *verdict = EXIT_USAGE;
    return UMX_OK;
}
