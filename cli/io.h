/* Results go to standard output; notes and errors go to standard error. */
#ifndef CLI_IO_H
#define CLI_IO_H

#include "command.h"

#define CLI_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

void cli_note(const char *format, ...) CLI_PRINTF(1, 2);

/* Each explains a failure and returns its exit status. `command` may be NULL. */
cli_status cli_fail(const endofit_error *error);
cli_status cli_fail_memory(void);
cli_status cli_fail_usage(const cli_command *command, const char *format, ...) CLI_PRINTF(2, 3);

/* endofit_table_read, passing the reader's notes on to the user. */
endofit_table *cli_read_table(const cli_call *call, const char *const *paths, size_t n_paths,
                              endofit_error *error);

/* Prints and frees what a library call returned or, if that is NULL, explains `error`. */
cli_status cli_print(char *text, const endofit_error *error);

/* The exit status for a fit, with a note when it did not converge. */
cli_status cli_fit_status(const endofit_result *result);

/* Closes standard output, and turns `status` into a failure if any write to it failed. */
cli_status cli_finish(cli_status status);

#endif
