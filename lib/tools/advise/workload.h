/* From what was seen of a call site, and what the user states, to the workload that is priced. */
#ifndef UMX_ADVISE_WORKLOAD_H
#define UMX_ADVISE_WORKLOAD_H

#include "core/choose/node.h"
#include "core/choose/strategies.h"
#include "tools/advise/seen.h"

/** What the user says, for every site. */
struct umx_given {
    umx_workload work; /**< Its target, profile and XNACK mode, if any, replace the trace's. */
    unsigned stated;   /**< umx_stated bits: the other fields of @c work that override the trace. */
    double scale;      /**< For the size of each array. */
};

enum { UMX_MOST_ASSUMPTIONS = 16 };

/** The shares of a site's time that it has in common with other sites. Zero if it is alone. */
struct umx_overlap {
    double overhead, launches;
};

/** A site's workload, and how far the trace leaves it open. */
struct umx_case {
    umx_workload work;                  /**< Settled. */
    struct umx_node node;               /**< With the memory that is left for this site. */
    umx_kind kind;                      /**< That the program allocates. */
    const struct umx_strategy *now;     /**< The site's present strategy, apart from its grain. */
    double weight;                      /**< How many such blocks the site amounts to. */
    double least_traffic, most_traffic; /**< As multiples of the workload's. */
    double most_steps;
    double kernel_seconds; /**< Of all the program's kernels, or 0 if that is not known. */
    struct umx_overlap hidden;
    struct umx_users users;
    bool has_copies;   /**< The program copies to it or from it, whatever its kind. */
    bool keeps_copies; /**< It could go to device memory with just the copies that it has. */
    bool is_crowded;   /**< It was evicted now and then, at a cost that the workload leaves out. */
    const char *assumed[UMX_MOST_ASSUMPTIONS];
    size_t assumptions;
};

/** The factor by which --scale multiplies something of this size. */
double umx_scale_of(const struct umx_given *given, double bytes);

/** @retval UMX_ERR_INVALID  The parts of the workload contradict each other. */
umx_status umx_case_of(struct umx_case *out, const struct umx_seen *seen,
                       const struct umx_given *given, const struct umx_node *node);

#endif
