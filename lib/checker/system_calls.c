/* A system call on a guarded page would fail with EFAULT. So the checker wraps the C library's
 * functions that pass memory to the Linux kernel. The bytes that they read or write are checked
 * like the CPU's own accesses.
 *
 * On x86-64, every argument of these functions takes one whole register. So one signature serves
 * for all of them. */
#include "checker/cpu.h"
#include "checker/guards.h"
#include "checker/state.h"
#include "tracer/loader.h"

#include <aio.h>
#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>

enum { ARGUMENTS = 7, MOST_VECTORS = 1024 };

/** How a function's arguments describe its data. */
enum form {
    BUFFER,        /**< At argument `at`, with the size after it. */
    ITEMS,         /**< As for fread(). */
    CHECKED_ITEMS, /**< Like ITEMS, but the size of the buffer follows its address. */
    VECTORS,       /**< An array of iovec at `at`, with its length after it. */
    MESSAGE,       /**< A msghdr at `at`. */
    STRING,
    SMALL, /**< Any argument may point to a path or a struct. These are not checked. */
};

struct function {
    const char *name;
    enum form form;
    unsigned at;
    enum use_kind kind; /**< What the Linux kernel does to the data. */
    any_function *_Atomic next;
};

struct data {
    const struct iovec *parts;
    size_t count;
    struct iovec only;
    uint64_t unit; /**< Multiply the function's result by this to get bytes. */
};

typedef long system_function(long, long, long, long, long, long, long);

static void find_data(struct data *data, const struct function *function, const long *arguments)
{
    const long *own = arguments + function->at;
    const struct msghdr *message = (const struct msghdr *)own[0];
    *data = (struct data){&data->only, 1, {(void *)own[0], (size_t)own[1]}, 1};
    if (function->form == ITEMS || function->form == CHECKED_ITEMS) {
        own += function->form == CHECKED_ITEMS;
        data->unit = (uint64_t)own[1];
        data->only.iov_len = (size_t)own[1] * (size_t)own[2];
    } else if (function->form == STRING) {
        data->only.iov_len = strlen((const char *)own[0]);
        data->unit = 0;
    } else if (function->form == VECTORS && own[0]) {
        *data = (struct data){(const struct iovec *)own[0], (unsigned)own[1], .unit = 1};
    } else if (function->form == MESSAGE && message) {
        *data = (struct data){message->msg_iov, message->msg_iovlen, .unit = 1};
    }
    if (data->count > MOST_VECTORS || !data->parts)
        data->count = 0;
}

static struct extent extent_of_part(const struct iovec *part)
{
    return extent_of((uintptr_t)part->iov_base, part->iov_len);
}

static struct extent hull_of(const struct data *data)
{
    struct extent hull = {UINT64_MAX, 0};
    for (size_t i = 0; i < data->count; i++) {
        struct extent part = extent_of_part(&data->parts[i]);
        hull = (struct extent){MIN(hull.start, part.start), MAX(hull.end, part.end)};
    }
    return hull;
}

static bool points_at_guard(const long *arguments, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (guards_on(extent_of((uint64_t)arguments[i], UMX_PAGE_BYTES)))
            return true;
    return false;
}

/** Makes sure that no guard is in the way of a system call.
 *  @return whether it has held the guards. */
static bool make_way(struct extent data, const long *arguments, bool has_small_ones)
{
    state_lock();
    bool holds = guards_on(data) || (has_small_ones && points_at_guard(arguments, ARGUMENTS)) ||
                 !guards_lend(data);
    if (holds)
        guards_hold();
    state_unlock();
    return holds;
}

static void check(const struct data *data, uint64_t bytes, struct cpu_access access)
{
    for (size_t i = 0; i < data->count && bytes; i++) {
        access.at =
            extent_of((uintptr_t)data->parts[i].iov_base, MIN(bytes, data->parts[i].iov_len));
        bytes -= extent_bytes(access.at);
        cpu_check(&access);
    }
}

static long call(struct function *function, const long *given, const void *caller)
{
    system_function *next = (system_function *)loader_next(&function->next, function->name);
    struct data data = {0};
    if (!state_keeps_uses() || state_is_locked_here())
        return next(given[0], given[1], given[2], given[3], given[4], given[5], given[6]);
    if (function->form != SMALL)
        find_data(&data, function, given);
    bool holds = make_way(hull_of(&data), given, function->form >= VECTORS);
    long result = next(given[0], given[1], given[2], given[3], given[4], given[5], given[6]);
    int error = errno;
    state_lock();
    guards_lend((struct extent){0});
    if (result > 0 && state.checks)
        check(&data, (uint64_t)result * data.unit,
              (struct cpu_access){.kind = function->kind, .instruction = caller, .is_call = true});
    if (holds)
        guards_release();
    state_unlock();
    errno = error;
    return result;
}

/* Only the first @p count are arguments. The others hold whatever was in their registers. */
__attribute__((noinline)) static bool meets_guard(unsigned count, long a, long b, long c, long d,
                                                  long e)
{
    return state.checks && points_at_guard((long[]){a, b, c, d, e}, count);
}

__attribute__((noinline)) static long call_with(long a, long b, long c, long d, long e, long f,
                                                struct function *function)
{
    return call(function, (long[]){a, b, c, d, e, f, 0}, NULL);
}

#define STANDS_IN(symbol, its_form, argument, its_kind)                                     \
    EXPORTED long own_##symbol(long, long, long, long, long, long) __asm__(#symbol);        \
    long own_##symbol(long a, long b, long c, long d, long e, long f)                       \
    {                                                                                       \
        static struct function function = {                                                 \
            .name = #symbol, .form = (its_form), .at = (argument), .kind = (its_kind)};     \
        return call(&function, (long[]){a, b, c, d, e, f, 0}, __builtin_return_address(0)); \
    }
#define FILLS(name, form, at) STANDS_IN(name, form, at, USE_WRITE)
#define SENDS(name, form, at) STANDS_IN(name, form, at, USE_READ)
#define POINTS(symbol, count)                                                                 \
    EXPORTED long own_##symbol(long, long, long, long, long, long) __asm__(#symbol);          \
    long own_##symbol(long a, long b, long c, long d, long e, long f)                         \
    {                                                                                         \
        static struct function function = {.name = #symbol, .form = SMALL, .kind = USE_READ}; \
        if (meets_guard(count, a, b, c, d, e))                                                \
            return call_with(a, b, c, d, e, f, &function);                                    \
        any_function *next = loader_next(&function.next, #symbol);                            \
        return ((long (*)(long, long, long, long, long, long))next)(a, b, c, d, e, f);        \
    }

/* clang-format off */
FILLS(read, BUFFER, 1)            FILLS(__read_chk, BUFFER, 1)
FILLS(pread, BUFFER, 1)           FILLS(__pread_chk, BUFFER, 1)
FILLS(pread64, BUFFER, 1)         FILLS(__pread64_chk, BUFFER, 1)
FILLS(recv, BUFFER, 1)            FILLS(__recv_chk, BUFFER, 1)
FILLS(recvfrom, BUFFER, 1)        FILLS(__recvfrom_chk, BUFFER, 1)
FILLS(getrandom, BUFFER, 0)       FILLS(recvmsg, MESSAGE, 1)
FILLS(readv, VECTORS, 1)          FILLS(process_vm_readv, VECTORS, 1)
FILLS(preadv, VECTORS, 1)         FILLS(preadv64, VECTORS, 1)
FILLS(preadv2, VECTORS, 1)        FILLS(preadv64v2, VECTORS, 1)
FILLS(fread, ITEMS, 0)            FILLS(__fread_chk, CHECKED_ITEMS, 0)
FILLS(fread_unlocked, ITEMS, 0)   FILLS(__fread_unlocked_chk, CHECKED_ITEMS, 0)

SENDS(write, BUFFER, 1)           SENDS(pwrite, BUFFER, 1)        SENDS(pwrite64, BUFFER, 1)
SENDS(send, BUFFER, 1)            SENDS(sendto, BUFFER, 1)        SENDS(sendmsg, MESSAGE, 1)
SENDS(writev, VECTORS, 1)         SENDS(vmsplice, VECTORS, 1)     SENDS(process_vm_writev, VECTORS, 1)
SENDS(pwritev, VECTORS, 1)        SENDS(pwritev64, VECTORS, 1)
SENDS(pwritev2, VECTORS, 1)       SENDS(pwritev64v2, VECTORS, 1)
SENDS(fwrite, ITEMS, 0)           SENDS(fwrite_unlocked, ITEMS, 0)
SENDS(puts, STRING, 0)            SENDS(fputs, STRING, 0)

POINTS(open, 1)         POINTS(open64, 1)       POINTS(openat, 2)       POINTS(openat64, 2)
POINTS(fopen, 1)        POINTS(fopen64, 1)      POINTS(stat, 2)         POINTS(stat64, 2)
POINTS(fstat, 2)        POINTS(fstat64, 2)      POINTS(lstat, 2)        POINTS(lstat64, 2)
POINTS(fstatat, 3)      POINTS(statx, 5)        POINTS(pipe, 1)         POINTS(pipe2, 1)
POINTS(socketpair, 4)   POINTS(getcwd, 1)       POINTS(readlink, 2)     POINTS(getrusage, 2)
POINTS(getentropy, 1)   POINTS(uname, 1)        POINTS(unlink, 1)       POINTS(waitpid, 2)
POINTS(mlock, 1)        POINTS(access, 1)       POINTS(rename, 2)       POINTS(mkdir, 1)
POINTS(remove, 1)       POINTS(creat, 1)        POINTS(opendir, 1)      POINTS(chdir, 1)
POINTS(poll, 1)         POINTS(ppoll, 4)        POINTS(select, 5)       POINTS(epoll_wait, 2)
POINTS(epoll_ctl, 4)    POINTS(accept, 3)       POINTS(bind, 2)         POINTS(connect, 2)
POINTS(getsockopt, 5)   POINTS(setsockopt, 4)   POINTS(getrlimit, 2)    POINTS(sysinfo, 1)
POINTS(times, 1)        POINTS(nanosleep, 2)    POINTS(clock_nanosleep, 4)
POINTS(clock_gettime, 2)

EXPORTED long own_syscall(long, long, long, long, long, long, long) __asm__("syscall");
/* clang-format on */

/* The emulator and the journal make system calls of their own, sometimes while holding locks that
 * the checker needs. Those calls are passed straight on. */
long own_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    static const struct {
        long number;
        enum form form;
        enum use_kind kind;
    } known[] = {
        {SYS_read, BUFFER, USE_WRITE},     {SYS_write, BUFFER, USE_READ},
        {SYS_pread64, BUFFER, USE_WRITE},  {SYS_pwrite64, BUFFER, USE_READ},
        {SYS_recvfrom, BUFFER, USE_WRITE}, {SYS_sendto, BUFFER, USE_READ},
        {SYS_readv, VECTORS, USE_WRITE},   {SYS_writev, VECTORS, USE_READ},
    };
    static any_function *_Atomic next;
    struct function function = {"syscall", SMALL, 0, USE_READ, loader_next(&next, "syscall")};
    if (number == SYS_clock_nanosleep || number == SYS_mmap || number == SYS_munmap ||
        number == SYS_sched_yield)
        return ((system_function *)function.next)(number, a, b, c, d, e, f);
    for (size_t i = 0; i < UMX_COUNT(known); i++)
        if (known[i].number == number)
            function = (struct function){"syscall", known[i].form, 2, known[i].kind, function.next};
    return call(&function, (long[]){number, a, b, c, d, e, f}, __builtin_return_address(0));
}

/* These buffers are never guarded. The C library passes them to the Linux kernel later, in calls
 * that cannot be wrapped. */
static void spare(const volatile void *buffer, size_t bytes)
{
    if (!buffer || state_is_locked_here())
        return;
    state_lock();
    guards_spare(extent_of((uintptr_t)buffer, bytes));
    state_unlock();
}

EXPORTED int setvbuf(FILE *stream, char *buffer, int mode, size_t bytes)
{
    static any_function *_Atomic next;
    if (state.checks)
        spare(buffer, bytes);
    return ((int (*)(FILE *, char *, int, size_t))loader_next(&next, __func__))(stream, buffer,
                                                                                mode, bytes);
}

#define STARTS_TRANSFER(name)                                                 \
    EXPORTED int own_##name(struct aiocb *request) __asm__(#name);            \
    int own_##name(struct aiocb *request)                                     \
    {                                                                         \
        static any_function *_Atomic next;                                    \
        if (state.checks)                                                     \
            spare(request->aio_buf, request->aio_nbytes);                     \
        return ((int (*)(struct aiocb *))loader_next(&next, #name))(request); \
    }

STARTS_TRANSFER(aio_read)
STARTS_TRANSFER(aio_read64)
STARTS_TRANSFER(aio_write)
STARTS_TRANSFER(aio_write64)
