/* umx for C++11 and later: an allocator, a std::pmr resource, an owning pointer and a pool.
 * Link with -lumx.
 *
 *   umx::vector<double> field(n, {UMX_KIND_MANAGED, "field"});
 *   auto halo = umx::make_unique<float[]>({UMX_KIND_PINNED, "halo"}, n);
 *
 * Every block is an ordinary umx block, so all of umx.h applies to it. Everything here is for host
 * code; give a kernel the plain pointer. Containers use their elements on the CPU, which can reach
 * the device kinds only where umx_device.cpu_access says so. */
#ifndef UMX_HPP
#define UMX_HPP

#include "umx.h"

#include <cstddef>
#include <limits>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#if __cplusplus >= 201703L
#if __has_include(<memory_resource>)
#include <memory_resource>
#define UMX_HAS_PMR 1
#endif
#endif

namespace umx
{

/* ---- Failures -------------------------------------------------------------------------------- */

/** Thrown for every failure except a lack of memory. what() is the text of umx_last_error(). */
class error : public std::runtime_error
{
  public:
    error(umx_status failure, const std::string &message)
        : std::runtime_error(message), status_(failure)
    {
    }

    umx_status status() const noexcept
    {
        return status_;
    }

  private:
    umx_status status_;
};

/** Thrown when memory runs out or a size overflows. what() names the kind, the size and the tag. */
class bad_alloc : public std::bad_alloc
{
  public:
    explicit bad_alloc(const char *message) noexcept
    {
        snprintf(message_, sizeof message_, "%.511s", message);
    }

    const char *what() const noexcept override
    {
        return message_;
    }

  private:
    char message_[512];
};

/** Throws error or bad_alloc, unless a function of umx.h has returned UMX_OK. */
inline void check(umx_status status)
{
    if (status == UMX_ERR_NO_MEMORY || status == UMX_ERR_OVERFLOW)
        throw bad_alloc(umx_last_error());
    if (status != UMX_OK)
        throw error(status, umx_last_error());
}

/* ---- Where blocks come from ------------------------------------------------------------------ */

/** Owns a umx_pool. The pool lives as long as any copy of this object, or any source made from
 *  it. */
class pool
{
  public:
    explicit pool(umx_kind kind, const umx_options &options = UMX_OPTIONS_INIT)
    {
        umx_pool *made;
        check(umx_pool_create(&made, kind, &options));
        handle_.reset(made, umx_pool_destroy);
    }

    umx_pool *get() const noexcept
    {
        return handle_.get();
    }

    /** Releases idle memory until at most @p keep bytes of it are left. */
    void trim(std::size_t keep = 0) const
    {
        check(umx_pool_trim(get(), keep));
    }

    umx_pool_info info() const
    {
        umx_pool_info found = UMX_POOL_INFO_INIT;
        check(umx_pool_query(get(), &found));
        return found;
    }

  private:
    friend class source;
    std::shared_ptr<umx_pool> handle_;
};

/** Says where blocks come from: a kind or a pool, with a tag, which is copied. It is usually
 *  written directly as an argument, as {kind, "tag"}. */
class source
{
  public:
    /** Managed memory with no tag. */
    source() noexcept = default;

    source(umx_kind memory, std::string name = "") : kind_(memory), tag_(share(std::move(name)))
    {
    }

    source(const pool &from, std::string name = "") : source(from.info().kind, std::move(name))
    {
        pool_ = from.handle_;
    }

    /* A source is copied and never moved, because a moved-from container has to keep its
     * allocator. */
    source(const source &) noexcept = default;
    source &operator=(const source &) noexcept = default;

    umx_kind kind() const noexcept
    {
        return kind_;
    }

    const char *tag() const noexcept
    {
        return tag_ ? tag_->c_str() : "";
    }

    /** Allocates a block, which the caller frees with umx_free(). It never returns a null pointer.
     *  It throws if @p alignment is more than the source's pool has. */
    void *allocate(std::size_t bytes, std::size_t alignment = alignof(std::max_align_t)) const
    {
        void *block;
        bytes = bytes ? bytes : 1;
        alignment = alignment > alignof(std::max_align_t) ? alignment : 0;
        if (pool_) {
            check_pool_alignment(alignment);
            check(umx_pool_alloc(pool_.get(), &block, bytes, tag()));
        } else {
            umx_options options = UMX_OPTIONS_INIT;
            options.tag = tag();
            options.alignment = alignment;
            check(umx_alloc_with(&block, bytes, kind_, &options));
        }
        return block;
    }

    /** Tags are ignored, so containers that differ only in their tags can exchange blocks. */
    friend bool operator==(const source &left, const source &right) noexcept
    {
        return left.kind_ == right.kind_ && left.pool_ == right.pool_;
    }

    friend bool operator!=(const source &left, const source &right) noexcept
    {
        return !(left == right);
    }

  private:
    static std::shared_ptr<const std::string> share(std::string text)
    {
        return std::make_shared<const std::string>(std::move(text));
    }

    void check_pool_alignment(std::size_t alignment) const
    {
        if (alignment == 0)
            return;
        umx_pool_info found = UMX_POOL_INFO_INIT;
        check(umx_pool_query(pool_.get(), &found));
        if (alignment > found.alignment)
            throw error(UMX_ERR_INVALID, "'" + std::string(tag()) + "' needs an alignment of " +
                                             std::to_string(alignment) + ", and its pool has " +
                                             std::to_string(found.alignment));
    }

    umx_kind kind_ = UMX_KIND_MANAGED;
    std::shared_ptr<const std::string> tag_;
    std::shared_ptr<umx_pool> pool_;
};

namespace detail
{

template <class T> T *allocate_array(const source &from, std::size_t count)
{
    const std::size_t most = (std::numeric_limits<std::size_t>::max)();
    return static_cast<T *>(
        from.allocate(count > most / sizeof(T) ? most : count * sizeof(T), alignof(T)));
}

} // namespace detail

/* ---- Containers ------------------------------------------------------------------------------ */

/** A standard allocator. When containers are moved or swapped, the kind and the tag go with the
 *  elements. After a copy assignment, the container keeps its own kind and tag. */
template <class T> class allocator
{
  public:
    using value_type = T;
    using propagate_on_container_move_assignment = std::true_type;
    using propagate_on_container_swap = std::true_type;

    /** Managed memory with no tag. */
    allocator() noexcept = default;

    allocator(const source &from) noexcept : origin_(from)
    {
    }

    allocator(umx_kind kind, std::string tag) : origin_(kind, std::move(tag))
    {
    }

    allocator(const pool &from, std::string tag) : origin_(from, std::move(tag))
    {
    }

    explicit allocator(umx_kind kind) : origin_(kind)
    {
    }

    template <class U> allocator(const allocator<U> &other) noexcept : origin_(other.origin())
    {
    }

    T *allocate(std::size_t count)
    {
        return detail::allocate_array<T>(origin_, count);
    }

    void deallocate(T *block, std::size_t) noexcept
    {
        umx_free(block);
    }

    const source &origin() const noexcept
    {
        return origin_;
    }

  private:
    source origin_;
};

template <class T, class U>
bool operator==(const allocator<T> &left, const allocator<U> &right) noexcept
{
    return left.origin() == right.origin();
}

template <class T, class U>
bool operator!=(const allocator<T> &left, const allocator<U> &right) noexcept
{
    return !(left == right);
}

template <class T> using vector = std::vector<T, allocator<T>>;

#ifdef UMX_HAS_PMR
/** A std::pmr resource, from C++17 on. It has to outlive the containers that use it. */
class resource : public std::pmr::memory_resource
{
  public:
    explicit resource(const source &from) noexcept : origin_(from)
    {
    }

    resource(umx_kind kind, std::string tag) : origin_(kind, std::move(tag))
    {
    }

    resource(const pool &from, std::string tag) : origin_(from, std::move(tag))
    {
    }

    const source &origin() const noexcept
    {
        return origin_;
    }

  private:
    void *do_allocate(std::size_t bytes, std::size_t alignment) override
    {
        return origin_.allocate(bytes, alignment);
    }

    void do_deallocate(void *block, std::size_t, std::size_t) override
    {
        umx_free(block);
    }

    bool do_is_equal(const std::pmr::memory_resource &other) const noexcept override
    {
        return this == &other;
    }

    source origin_;
};
#endif

/* ---- Owning pointers ------------------------------------------------------------------------- */

namespace detail
{

template <class T> void *untyped(T *pointer) noexcept
{
    return const_cast<void *>(static_cast<const volatile void *>(pointer));
}

template <class T> void destroy_and_free(T *first, std::size_t count) noexcept
{
    while (!std::is_trivially_destructible<T>::value && count > 0)
        first[--count].~T();
    umx_free(untyped(first));
}

/* Throws if the CPU cannot reach this kind of memory, since a constructor would crash there. */
inline void check_cpu_access(const source &from)
{
    const umx_kind kind = from.kind();
    if (kind != UMX_KIND_DEVICE && kind != UMX_KIND_DEVICE_COARSE && kind != UMX_KIND_DEVICE_FINE &&
        kind != UMX_KIND_DEVICE_UNCACHED)
        return;
    umx_device gpu = UMX_DEVICE_INIT;
    check(umx_device_query(UMX_CURRENT_DEVICE, &gpu));
    if (!gpu.cpu_access)
        throw error(UMX_ERR_UNSUPPORTED,
                    "cannot construct '" + std::string(from.tag()) +
                        "': the CPU cannot reach this GPU's memory; use make_unique_for_overwrite "
                        "with a trivial type, and fill it with umx_copy or a kernel");
}

/* Calls @p construct with the address of each element. If it throws, the elements made so far are
 * destroyed and the block is freed. */
template <class T, class Construct>
T *construct_array(const source &from, std::size_t count, Construct construct)
{
    check_cpu_access(from);
    T *first = allocate_array<T>(from, count);
    std::size_t made = 0;
    try {
        for (; made < count; made++)
            construct(untyped(first + made));
    } catch (...) {
        destroy_and_free(first, made);
        throw;
    }
    return first;
}

template <class T> T *default_initialise(const source &from, std::size_t count)
{
    if (std::is_trivially_default_constructible<T>::value &&
        std::is_trivially_destructible<T>::value)
        return allocate_array<T>(from, count);
    return construct_array<T>(from, count, [](void *place) { ::new (place) T; });
}

} // namespace detail

/** Destroys an object, or each element of an array, and frees the block. */
template <class T> struct deleter {
    void operator()(T *object) const noexcept
    {
        detail::destroy_and_free(object, 1);
    }
};

template <class T> struct deleter<T[]> {
    void operator()(T *first) const noexcept
    {
        /* The length is needed only to call destructors. It comes from the block's record. */
        umx_info block = UMX_INFO_INIT;
        if (!std::is_trivially_destructible<T>::value)
            umx_query(detail::untyped(first), &block);
        detail::destroy_and_free(first, block.bytes / sizeof(T));
    }
};

/** Owns an object, or an array such as double[]. It can also take over a block from umx_alloc(). */
template <class T> using unique_ptr = std::unique_ptr<T, deleter<T>>;

namespace detail
{

template <class T>
using object_ptr = typename std::enable_if<!std::is_array<T>::value, unique_ptr<T>>::type;

template <class T>
using array_ptr =
    typename std::enable_if<std::is_array<T>::value && !std::extent<T>::value, unique_ptr<T>>::type;

template <class T> using element = typename std::remove_extent<T>::type;

} // namespace detail

/** Constructs an object from @p arguments. */
template <class T, class... Arguments>
detail::object_ptr<T> make_unique(const source &from, Arguments &&...arguments)
{
    return unique_ptr<T>(detail::construct_array<T>(
        from, 1, [&](void *place) { ::new (place) T(std::forward<Arguments>(arguments)...); }));
}

/** Makes an array of @p count elements. The CPU sets numbers to 0, and so touches every page.
 *  An array of no elements is a null pointer. */
template <class T> detail::array_ptr<T> make_unique(const source &from, std::size_t count)
{
    if (count == 0)
        return nullptr;
    return unique_ptr<T>(detail::construct_array<detail::element<T>>(
        from, count, [](void *place) { ::new (place) detail::element<T>(); }));
}

/** Like make_unique(), but a trivial type is not initialised. The CPU then touches no page, so this
 *  works for every kind of memory. */
template <class T> detail::object_ptr<T> make_unique_for_overwrite(const source &from)
{
    return unique_ptr<T>(detail::default_initialise<T>(from, 1));
}

template <class T>
detail::array_ptr<T> make_unique_for_overwrite(const source &from, std::size_t count)
{
    if (count == 0)
        return nullptr;
    return unique_ptr<T>(detail::default_initialise<detail::element<T>>(from, count));
}

} // namespace umx

#endif
