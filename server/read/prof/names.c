/* names.c - the names behind the numbers in raw records, as the vendor's exporter spells them. */
#include "names.h"

#include <inttypes.h>

#include "npuscope/base/memory.h"

/* clang-format off */
static const char *const core_type_names[] = {
    "AI_CORE", "AI_CPU", "AI_VECTOR_CORE", "WRITE_BACK", "MIX_AIC", "MIX_AIV", "FFTS_PLUS",
    "DSA_SQE", "DVPP", "HCCL", "FUSION", "INVALID",
};

/* In the next two, the values from 200 are MindSpore's. */
static const char *const tensor_type_names[] = {
    "FLOAT", "FLOAT16", "INT8", "INT32", "UINT8",
    [6] = "INT16", "UINT16", "UINT32", "INT64", "UINT64", "DOUBLE", "BOOL", "STRING",
    "DUAL_SUB_INT8", "DUAL_SUB_UINT8", "COMPLEX64", "COMPLEX128", "QINT8", "QINT16", "QINT32",
    "QUINT8", "QUINT16", "RESOURCE", "STRING_REF", "DUAL", "DT_VARIANT", "DT_BF16", "DT_UNDEFINED",
    "DT_INT4", "DT_UINT1", "DT_INT2", "DT_UINT2", "DT_COMPLEX32", "DT_HIFLOAT8", "DT_FLOAT8_E5M2",
    "DT_FLOAT8_E4M3FN", "DT_FLOAT8_E8M0", "DT_FLOAT6_E3M2", "DT_FLOAT6_E2M3", "DT_FLOAT4_E2M1",
    "DT_FLOAT4_E1M2",
    [230] = "BOOL_", "INT_", "INT8_", "INT16_", "INT32_", "INT64_", "UINT_", "UINT8_", "UINT16_",
    "UINT32_", "UINT64_", "FLOAT_", "FLOAT16_", "FLOAT32_", "FLOAT64_", "COMPLEX_",
};

static const char *const tensor_format_names[] = {
    "NCHW", "NHWC", "ND", "NC1HWC0", "FRACTAL_Z", "NC1C0HWPAD", "NHWC1C0", "FSR_NCHW",
    "FRACTAL_DECONV", "C1HWNC0", "FRACTAL_DECONV_TRANSPOSE", "FRACTAL_DECONV_SP_STRIDE_TRANS",
    "NC1HWC0_C04", "FRACTAL_Z_C04", "CHWN", "FRACTAL_DECONV_SP_STRIDE8_TRANS", "HWCN",
    "NC1KHKWHWC0", "BN_WEIGHT", "FILTER_HWCK",
    [25] = "C1HWNCoC0", "MD", "NDHWC", "FRACTAL_ZZ", "FRACTAL_NZ", "NCDHW", "DHWCN", "NDC1HWC0",
    "FRACTAL_Z_3D", "CN", "NC", "DHWNC", "FRACTAL_Z_3D_TRANSPOSE", "FRACTAL_ZN_LSTM", "FRACTAL_Z_G",
    "RESERVED", "ALL", "NULL", "ND_RNN_BIAS", "FRACTAL_ZN_RNN", "NYUV", "NYUV_A", "NCL",
    "FRACTAL_Z_WINO", "C1HWC0", "FRACTAL_NZ_C0_16", "FRACTAL_NZ_C0_32", "FRACTAL_NZ_C0_2",
    "FRACTAL_NZ_C0_4", "FRACTAL_NZ_C0_8",
    [200] = "UNKNOWN_", "DEFAULT_",
    [203] = "ND_", "NCHW_", "NHWC_", "HWCN_", "NC1HWC0_", "FRAC_Z_",
    [210] = "FRAC_NZ_",
};

static const char *const copy_direction_names[] = {
    "host to host", "host to device", "device to host", "device to device", "managed memory",
    "addr device to device", "host to device ex", "device to host ex",
};

static const char *const acl_mode_names[] = {
    [1] = "ACL_OP", "ACL_MODEL", "ACL_RTS", "ACL_OTHERS", "ACL_NN", "ACL_ASCENDC", "HOST_HCCL",
    [9] = "ACL_DVPP", "ACL_GRAPH", "ACL_ATB",
};

static const char *const task_type_names[] = {
    "AI_CORE", "AI_CPU", "AIV_SQE", "PLACE_HOLDER_SQE", "EVENT_RECORD_SQE", "EVENT_WAIT_SQE",
    "NOTIFY_RECORD_SQE", "NOTIFY_WAIT_SQE", "WRITE_VALUE_SQE", "VQ6_SQE", "TOF_SQE", "SDMA_SQE",
    "VPC_SQE", "JPEGE_SQE", "JPEGD_SQE", "DSA_SQE", "ROCCE_SQE", "PCIE_DMA_SQE", "HOST_CPU_SQE",
    "CDQM_SQE", "C_CORE_SQE",
};

static const char *const hwts_task_type_names[] = {
    "AI_CORE", "AI_CPU", "AIV_SQE", "PLACE_HOLDER_SQE", "EVENT_RECORD_SQE", "EVENT_WAIT_SQE",
    "NOTIFY_RECORD_SQE", "NOTIFY_WAIT_SQE", "WRITE_VALUE_SQE", "SDMA_SQE",
};

static const char *const sub_task_type_names[] = {
    "AIC", "AIV", [3] = "Notify Wait", "Notify Record", "Write Value", "MIX_AIC", "MIX_AIV", "SDMA",
    "Data Context", "Invalidate Data Context", "Writeback Data Context", "AI_CPU", "Load Context",
    [15] = "DSA",
};

static const char *const hccl_data_type_names[] = {
    "INT8", "INT16", "INT32", "FP16", "FP32", "INT64", "UINT64", "UINT8", "UINT16", "UINT32",
    "FP64", "BFP16", "INT128", [14] = "HIF8", "FP8E4M3", "FP8E5M2", "FP8E8M0",
};

static const char *const hccl_link_names[] = {
    "ON_CHIP", "HCCS", "PCIE", "ROCE", "SIO", "HCCS_SW", "STANDARD_ROCE", "UB", "UBoE",
};

static const char *const hccl_transport_names[] = {
    "SDMA", "RDMA", "LOCAL", "UB", "ROCE",
};

static const char *const mark_type_names[] = {
    "marker", "push/pop", "start/end", "marker_ex",
};
/* clang-format on */

static const struct {
    const char *const *names;
    size_t count;
    const char *none; /* The name of 4294967295. */
    bool reserves_255;
} tables[] = {
    [NAMES_CORE_TYPE] = {core_type_names, COUNT_OF(core_type_names)},
    [NAMES_TENSOR_TYPE] = {tensor_type_names, COUNT_OF(tensor_type_names), "UNDEFINED"},
    [NAMES_TENSOR_FORMAT] = {tensor_format_names, COUNT_OF(tensor_format_names), "UNDEFINED"},
    [NAMES_COPY_DIRECTION] = {copy_direction_names, COUNT_OF(copy_direction_names)},
    [NAMES_ACL_MODE] = {acl_mode_names, COUNT_OF(acl_mode_names)},
    [NAMES_TASK_TYPE] = {task_type_names, COUNT_OF(task_type_names)},
    [NAMES_HWTS_TASK_TYPE] = {hwts_task_type_names, COUNT_OF(hwts_task_type_names)},
    [NAMES_SUB_TASK_TYPE] = {sub_task_type_names, COUNT_OF(sub_task_type_names)},
    [NAMES_HCCL_DATA_TYPE] = {hccl_data_type_names, COUNT_OF(hccl_data_type_names), "INVALID_TYPE",
                              true},
    [NAMES_HCCL_LINK] = {hccl_link_names, COUNT_OF(hccl_link_names), "INVALID_TYPE", true},
    [NAMES_HCCL_TRANSPORT] = {hccl_transport_names, COUNT_OF(hccl_transport_names), "INVALID_TYPE",
                              true},
    [NAMES_MARK_TYPE] = {mark_type_names, COUNT_OF(mark_type_names)},
};

const char *names_find(enum name_table table, uint32_t value)
{
    if (value < tables[table].count) {
        return tables[table].names[value];
    }
    if (value == 255 && tables[table].reserves_255) {
        return "RESERVED";
    }
    return value == NO_INDEX ? tables[table].none : NULL;
}

uint32_t names_intern(struct store *store, enum name_table table, uint32_t value)
{
    const char *name = names_find(table, value);
    return name ? store_intern_string(store, name) : store_intern_format(store, "%" PRIu32, value);
}
