/* The table of estimators. */
#ifndef EF_ESTIMATE_METHODS_H
#define EF_ESTIMATE_METHODS_H

#include "estimate/fit.h"

typedef enum {
    EF_UNIFORM_EFFECT, /* the method has one effect for everybody */
    EF_MODIFIED_EFFECT /* it uses the effect's formula */
} ef_effect_use;

typedef struct {
    const char *name, *title;
    bool (*estimate)(const ef_context *context, const ef_request *request, ef_fit *fit);
    ef_effect_use effect;
} ef_method;

/* The method that the options name, or else the one that suits the design. */
const ef_method *ef_method_choose(const ef_context *context, const ef_request *request);

#endif
