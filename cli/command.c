#include "command.h"

/* The build writes commands.def from the files in commands/. */
#define COMMAND(name) extern const cli_command name##_command;
#include "commands.def"
#undef COMMAND

static const cli_command *const COMMANDS[] = {
#define COMMAND(name) &name##_command,
#include "commands.def"
#undef COMMAND
};

/* The choices are in the order of endofit_format. */
const endofit_option_info cli_format_option = {.name = "format",
                                               .kind = ENDOFIT_CHOICE,
                                               .argument = "text|json",
                                               .fallback = "text",
                                               .help = "How to print the result"};

const endofit_option_info cli_help_option = {
    .name = "help", .kind = ENDOFIT_FLAG, .help = "Show the command's options and examples"};

const cli_command *cli_command_at(size_t index)
{
    return index < sizeof COMMANDS / sizeof COMMANDS[0] ? COMMANDS[index] : NULL;
}

size_t cli_count_library_options(const cli_command *command)
{
    size_t count = 0;
    for (size_t i = 0; endofit_option_at(i); i++)
        count += (endofit_option_at(i)->uses & command->uses) != 0;
    return count;
}

const endofit_option_info *cli_option_at(const cli_command *command, size_t index)
{
    for (size_t i = 0; endofit_option_at(i); i++)
        if ((endofit_option_at(i)->uses & command->uses) && index-- == 0)
            return endofit_option_at(i);
    for (size_t i = 0; command->own && command->own[i]; i++)
        if (index-- == 0)
            return command->own[i];
    return index == 0 ? &cli_help_option : NULL;
}
