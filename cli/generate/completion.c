/* Prints the bash completion. Where it offers nothing, bash offers the names of files. */
#include "io.h"

#include <stdio.h>

static void print_values(const cli_command *command, const endofit_option_info *option)
{
    printf("    '%s --%s') words='", command->name, option->name);
    for (const char *at = option->argument; option->kind == ENDOFIT_CHOICE && *at; at++)
        putchar(*at == '|' ? ' ' : *at);
    puts("' ;;");
}

static void print_command(const cli_command *command)
{
    for (size_t i = 0; cli_option_at(command, i); i++)
        if (cli_option_at(command, i)->kind != ENDOFIT_FLAG)
            print_values(command, cli_option_at(command, i));
    printf("    '%s '*) [[ $word == -* ]] && words='", command->name);
    for (size_t i = 0; cli_option_at(command, i); i++)
        printf(" --%s", cli_option_at(command, i)->name);
    puts("' ;;");
}

int main(void)
{
    puts("# shellcheck shell=bash\n"
         "_endofit() {\n"
         "    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words=\n"
         "    case \"${COMP_WORDS[1]} $previous\" in");
    for (size_t i = 0; cli_command_at(i); i++)
        print_command(cli_command_at(i));
    fputs("    esac\n    ((COMP_CWORD == 1)) && words='--help --version", stdout);
    for (size_t i = 0; cli_command_at(i); i++)
        printf(" %s", cli_command_at(i)->name);
    puts("'\n"
         "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n"
         "}\n"
         "complete -o default -F _endofit endofit");
    return (int)cli_finish(CLI_OK);
}
