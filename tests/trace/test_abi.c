/* The tracer's own copies of HIP's and ROCr's layouts, against the installed headers. */
#include "support/suite.h"

#include <hip/hip_runtime_api.h>
#include <hsa/hsa_ext_amd.h>

#include "tracer/abi.h"

#define SAME_PLACE(ours, our_member, theirs, their_member) \
    ck_assert_uint_eq(offsetof(struct ours, our_member), offsetof(theirs, their_member))

START_TEST(rocr_agrees)
{
    ck_assert_int_eq(HSA_ERROR, HSA_STATUS_ERROR);
    ck_assert_int_eq(HSA_EVENT_MEMORY_FAULT, HSA_AMD_GPU_MEMORY_FAULT_EVENT);
    ck_assert_int_eq(HSA_INFO_PAGEABLE_ACCESS, HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT);
    ck_assert_int_eq(HSA_POINTER_POOL, HSA_EXT_POINTER_TYPE_HSA);
    ck_assert_int_eq(HSA_POINTER_LOCKED, HSA_EXT_POINTER_TYPE_LOCKED);
    ck_assert_int_eq(HSA_POOL_FINE, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED);
    ck_assert_int_eq(HSA_POOL_COARSE, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED);
    SAME_PLACE(hsa_event, address, hsa_amd_event_t, memory_fault.virtual_address);
    SAME_PLACE(hsa_pointer, device_base, hsa_amd_pointer_info_t, agentBaseAddress);
    SAME_PLACE(hsa_pointer, host_base, hsa_amd_pointer_info_t, hostBaseAddress);
    SAME_PLACE(hsa_pointer, bytes, hsa_amd_pointer_info_t, sizeInBytes);
    SAME_PLACE(hsa_pointer, pool_flags, hsa_amd_pointer_info_t, global_flags);
}
END_TEST

START_TEST(hip_agrees)
{
    ck_assert_ptr_eq((void *)HIP_EXTRA_BUFFER, HIP_LAUNCH_PARAM_BUFFER_POINTER);
    ck_assert_ptr_eq((void *)HIP_EXTRA_SIZE, HIP_LAUNCH_PARAM_BUFFER_SIZE);
    ck_assert_ptr_eq((void *)HIP_EXTRA_END, HIP_LAUNCH_PARAM_END);
    ck_assert_int_eq(HIP_DEVICE_TO_HOST, hipMemcpyDeviceToHost);
    ck_assert_int_eq(HIP_EITHER_WAY, hipMemcpyDefault);
    ck_assert_uint_eq(sizeof(struct hip_dim3), sizeof(dim3));
    ck_assert_uint_eq(sizeof(struct hip_extent), sizeof(hipExtent));
    ck_assert_uint_eq(sizeof(struct hip_pitched), sizeof(hipPitchedPtr));
    SAME_PLACE(hip_copy_3d, from.memory, hipMemcpy3DParms, srcPtr);
    SAME_PLACE(hip_copy_3d, to.memory, hipMemcpy3DParms, dstPtr);
    SAME_PLACE(hip_copy_3d, kind, hipMemcpy3DParms, kind);
    SAME_PLACE(hip_copy_2d, from.end.host, hip_Memcpy2D, srcHost);
    SAME_PLACE(hip_copy_2d, to.end.device, hip_Memcpy2D, dstDevice);
    SAME_PLACE(hip_copy_2d, height, hip_Memcpy2D, Height);
    SAME_PLACE(hip_stub_launch, values, hipLaunchParams, args);
    ck_assert_uint_eq(sizeof(struct hip_stub_launch), sizeof(hipLaunchParams));
}
END_TEST

START_TEST(this_release_of_hip_agrees)
{
#if HIP_VERSION_MAJOR < 6
    SAME_PLACE(hip5_driver_copy_3d, to.end.device, HIP_MEMCPY3D, dstDevice);
    SAME_PLACE(hip5_driver_copy_3d, depth, HIP_MEMCPY3D, Depth);
#else
    SAME_PLACE(hip_driver_copy_3d, to.end.device, HIP_MEMCPY3D, dstDevice);
    SAME_PLACE(hip_driver_copy_3d, extent.depth, HIP_MEMCPY3D, Depth);
    SAME_PLACE(hip_handle_launch, values, hipFunctionLaunchParams, kernelParams);
    ck_assert_uint_eq(sizeof(struct hip_handle_launch), sizeof(hipFunctionLaunchParams));
#endif
#if HIP_VERSION >= 70100000
    ck_assert_int_eq(HIP_LOCATION_DEVICE, hipMemLocationTypeDevice);
    ck_assert_int_eq(HIP_OPERAND_POINTER, hipMemcpyOperandTypePointer);
    SAME_PLACE(hip_location, id, hipMemLocation, id);
    SAME_PLACE(hip_copy_3d_peer, to.memory, hipMemcpy3DPeerParms, dstPtr);
    SAME_PLACE(hip_copy_3d_peer, extent, hipMemcpy3DPeerParms, extent);
    SAME_PLACE(hip_batch_copy_3d, to.pointer, hipMemcpy3DBatchOp, dst.op.ptr.ptr);
    SAME_PLACE(hip_batch_copy_3d, extent, hipMemcpy3DBatchOp, extent);
    ck_assert_uint_eq(sizeof(struct hip_batch_copy_3d), sizeof(hipMemcpy3DBatchOp));
#endif
}
END_TEST

Suite *test_suite(void)
{
    return suite_of("trace-abi",
                    (const TTest *[]){rocr_agrees, hip_agrees, this_release_of_hip_agrees, NULL});
}
