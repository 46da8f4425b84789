/* The driver's files, through each call that can open them. */
#include "observer.h"
#include "support/suite.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define TOPOLOGY "/sys/class/kfd/kfd/topology"
#define PROPERTIES TOPOLOGY "/nodes/1/properties"

int __open_2(const char *path, int flags);
int __open64_2(const char *path, int flags);
int __openat_2(int directory, const char *path, int flags);
int __openat64_2(int directory, const char *path, int flags);

START_TEST(every_way_to_open_finds_the_topology)
{
    FILE *streams[] = {fopen(PROPERTIES, "re"), fopen64(PROPERTIES, "r")};
    const int descriptors[] = {
        open(PROPERTIES, O_RDONLY),
        open64(PROPERTIES, O_RDONLY),
        openat(AT_FDCWD, PROPERTIES, O_RDONLY),
        openat64(AT_FDCWD, PROPERTIES, O_RDONLY),
        __open_2(PROPERTIES, O_RDONLY),
        __open64_2(PROPERTIES, O_RDONLY),
        __openat_2(AT_FDCWD, PROPERTIES, O_RDONLY),
        __openat64_2(AT_FDCWD, PROPERTIES, O_RDONLY),
        fileno(streams[0]),
        fileno(streams[1]),
        open("/sys/devices/virtual/kfd/kfd/topology//nodes/1/properties", O_RDONLY),
    };
    for (size_t i = 0; i < sizeof descriptors / sizeof *descriptors; i++) {
        char text[PAGE] = "";
        ck_assert_int_gt(read(descriptors[i], text, sizeof text - 1), 0);
        ck_assert_ptr_nonnull(strstr(text, "\ngfx_target_version 90010\n"));
    }
}
END_TEST

static size_t count_files(const char *path)
{
    size_t count = 0;
    DIR *directory = opendir(path);
    ck_assert_msg(directory, "cannot list %s", path);
    for (const struct dirent *entry; (entry = readdir(directory));) {
        char below[512];
        snprintf(below, sizeof below, "%s/%s", path, entry->d_name);
        count += entry->d_type == DT_DIR ? count_files(below) : access(below, R_OK) == 0;
    }
    closedir(directory);
    return count;
}

START_TEST(the_counters_appear_once_the_device_is_open)
{
    size_t before = count_files("/sys/class/kfd/kfd/");
    ck_assert_uint_eq(count_files(TOPOLOGY), before);
    ck_assert_int_ge(open("/dev/kfd", O_RDWR), 0);
    ck_assert_int_ge(open("/dev/dri/renderD128", O_RDWR), 0);
    ck_assert_uint_eq(count_files("/sys/class/kfd/kfd"), before + 4);
    ck_assert_uint_eq(read_counters().faults, 0);
}
END_TEST

#define assert_fails(failed, error) ck_assert_int_eq((failed) ? errno : 0, error)

START_TEST(wrong_uses_fail_as_on_sysfs)
{
    assert_fails(open(TOPOLOGY "/nodes/2/gpu_id", O_RDONLY) < 0, ENOENT);
    assert_fails(open(TOPOLOGY "/nodes/1/gpu", O_RDONLY) < 0, ENOENT);
    assert_fails(open(PROPERTIES, O_WRONLY) < 0, EACCES);
    assert_fails(!fopen(PROPERTIES, "w"), EACCES);
    assert_fails(access(PROPERTIES, W_OK) < 0, EACCES);
    assert_fails(!opendir(PROPERTIES), ENOTDIR);
    assert_fails(!opendir(TOPOLOGY "/absent"), ENOENT);
}
END_TEST

START_TEST(other_files_keep_their_mode)
{
    char path[] = "/tmp/umx-emu-XXXXXX";
    struct stat status;
    ck_assert_ptr_nonnull(mkdtemp(path));
    int directory = open(path, O_RDONLY | O_DIRECTORY);
    umask(0);
    ck_assert_int_eq(fstat(openat(directory, "file", O_CREAT | O_WRONLY, 0641), &status), 0);
    unlinkat(directory, "file", 0);
    rmdir(path);
    ck_assert_uint_eq(status.st_mode & 0777, 0641);
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {
        every_way_to_open_finds_the_topology,
        the_counters_appear_once_the_device_is_open,
        wrong_uses_fail_as_on_sysfs,
        other_files_keep_their_mode,
        NULL,
    };
    return suite_of("files", tests);
}
