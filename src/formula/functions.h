/* The functions that expressions can call. */
#ifndef EF_FORMULA_FUNCTIONS_H
#define EF_FORMULA_FUNCTIONS_H

#include "formula/evaluate.h"

bool ef_evaluate_call(const ef_evaluator *evaluator, const ef_node *call, ef_value *value);

#endif
