#include "estimate/methods.h"

#include "base/text.h"
#include "estimate/joint.h"

#include <strings.h>

static const ef_method METHODS[] = {
    {"tem", "Treatment effects model", ef_estimate_joint, EF_UNIFORM_EFFECT},
    {"csem", "Covariate-specific effects model", ef_estimate_joint, EF_MODIFIED_EFFECT},
};

const ef_method *ef_method_choose(const ef_context *context, const ef_request *request)
{
    const ef_matrix *effect = &request->design->equations[EF_EFFECT];
    bool modified = effect->n_columns > effect->intercept;
    const char *name = ef_option_text(request->options, EF_OPTION_METHOD);
    if (!name && request->design->binary_outcome) {
        ef_fail(context, ENDOFIT_BAD_INPUT,
                "%s has only two values, but the outcome must be continuous",
                request->design->sample.outcome);
        return NULL;
    }
    if (!name)
        name = modified ? "csem" : "tem";
    for (const ef_method *method = METHODS; method < METHODS + EF_COUNT(METHODS); method++) {
        if (strcasecmp(name, method->name) != 0)
            continue;
        if (!modified || method->effect == EF_MODIFIED_EFFECT)
            return method;
        ef_fail(context, ENDOFIT_BAD_USAGE, "method %s takes no effect modifiers; use csem", name);
        return NULL;
    }
    ef_fail(context, ENDOFIT_BAD_USAGE, "there is no method '%s'; use tem or csem", name);
    return NULL;
}
