#include "npuscope/analysis/settings.h"

#include <math.h>

#include "npuscope/base/memory.h"
#include "support/scratch.h"

Test(settings, refuses_what_is_out_of_bounds_and_keeps_the_old_value)
{
    static const char *const cases[][2] = {
        {"wait_ratio", "1.5"}, {"wait_ratio", "-0.1"},      {"wait_ratio", "nan"},
        {"wait_ratio", ""},    {"small_rdma_bytes", "1.5"}, {"small_rdma_bytes", "1e30"},
        {"soc", "\xff"},       {"no_such_setting", "1"},
    };
    struct analysis_settings settings = analysis_settings_default();
    struct error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_assert_not(analysis_settings_set(&settings, cases[i][0], cases[i][1], &error));
        cr_assert_str_eq(error.code, "bad_setting");
        cr_assert_not_null(strstr(error.message, cases[i][0]));
    }
    cr_assert(settings.wait_ratio == 0.2 && settings.small_rdma_bytes == 1000000);
}

Test(settings, text_may_fill_its_member_and_no_more)
{
    struct analysis_settings settings = analysis_settings_default();
    struct error error;
    char text[sizeof settings.soc + 1] = {0};
    memset(text, 'x', sizeof settings.soc);
    cr_assert_not(analysis_settings_set(&settings, "soc", text, &error));
    assert_ok(analysis_settings_set(&settings, "soc", text + 1, &error), error);
    cr_assert_str_eq(settings.soc, text + 1);
}

Test(settings, nominal_speed_is_the_setting_else_the_chips)
{
    struct analysis_settings settings = analysis_settings_default();
    struct error error;
    cr_assert(isnan(analysis_settings_nominal_gb_per_s(&settings, NULL, "HCCS")));
    cr_assert(isnan(analysis_settings_nominal_gb_per_s(&settings, "Ascend910B", "PCIE")));
    assert_ok(analysis_settings_set(&settings, "soc", "Ascend910A", &error), error);
    cr_assert_eq(analysis_settings_nominal_gb_per_s(&settings, NULL, "HCCS"), 18);
    cr_assert_eq(analysis_settings_nominal_gb_per_s(&settings, "Ascend910B3", "HCCS"), 28);
    assert_ok(analysis_settings_set(&settings, "nominal_hccs_gb_per_s", "56", &error), error);
    cr_assert_eq(analysis_settings_nominal_gb_per_s(&settings, "Ascend910B3", "HCCS"), 56);
}
