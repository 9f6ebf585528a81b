/* Stands in for one function of ISL, and fails as ISL does when it is misused. */
#include <isl/set.h>

isl_set *isl_set_remove_divs(isl_set *set)
{
	if (set)
		isl_handle_error(isl_set_get_ctx(set), isl_error_invalid, "broken on purpose",
				 __FILE__, __LINE__);
	return isl_set_free(set);
}
