#include "read/source.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    ENCODED_BYTES = 64 << 10
};

typedef struct {
    ef_source source;
    int descriptor;
    bool owned;
} file_source;

typedef struct {
    ef_source source;
    ef_source *input;
    const char *encoding;
    iconv_t converter;
    size_t offset; /* of `next` in the input */
    char *next;
    size_t left;
    char encoded[ENCODED_BYTES];
} decoded_source;

static bool fail_file(const ef_context *context, const char *name)
{
    return ef_fail(context, ENDOFIT_BAD_INPUT, "cannot read %s: %s", name, strerror(errno));
}

static bool read_file(const ef_context *context, ef_source *source, char *bytes, size_t room,
                      size_t *count)
{
    ssize_t got = 0;
    do
        got = read(((file_source *)source)->descriptor, bytes, room);
    while (got < 0 && errno == EINTR);
    *count = got < 0 ? 0 : (size_t)got;
    return got >= 0 || fail_file(context, source->name);
}

static void close_file(ef_source *source)
{
    const file_source *file = (file_source *)source;
    if (file->owned)
        close(file->descriptor);
}

ef_source *ef_source_open(const ef_context *context, const char *path)
{
    file_source *file = EF_NEW(context, file_source, 1);
    if (!file)
        return NULL;
    file->owned = strcmp(path, "-") != 0;
    file->descriptor = file->owned ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
    if (file->descriptor < 0) {
        fail_file(context, path);
        return NULL;
    }
    struct stat status;
    bool regular = fstat(file->descriptor, &status) == 0 && S_ISREG(status.st_mode);
    file->source = (ef_source){.name = file->owned ? path : "standard input",
                               .size = regular ? (size_t)status.st_size : 0,
                               .read = read_file,
                               .close = close_file};
    return &file->source;
}

static bool fail_decoding(const ef_context *context, const decoded_source *decoded)
{
    return ef_fail(
        context, ENDOFIT_BAD_INPUT,
        "%s, byte %zu: this is not %s text; check --encoding, and that the file is whole",
        decoded->source.name, decoded->offset + 1, decoded->encoding);
}

static bool read_decoded(const ef_context *context, ef_source *source, char *bytes, size_t room,
                         size_t *count)
{
    decoded_source *decoded = (decoded_source *)source;
    char *out = bytes;
    for (;;) {
        size_t before = decoded->left;
        size_t status = iconv(decoded->converter, &decoded->next, &decoded->left, &out, &room);
        decoded->offset += before - decoded->left;
        if (status == (size_t)-1 && errno == EILSEQ)
            return fail_decoding(context, decoded);
        *count = (size_t)(out - bytes);
        if (*count > 0)
            return true;

        size_t got = 0;
        decoded->next = memmove(decoded->encoded, decoded->next, decoded->left);
        if (!decoded->input->read(context, decoded->input, decoded->next + decoded->left,
                                  ENCODED_BYTES - decoded->left, &got))
            return false;
        if (got == 0)
            return decoded->left == 0 || fail_decoding(context, decoded);
        decoded->left += got;
    }
}

static void close_decoded(ef_source *source)
{
    iconv_close(((decoded_source *)source)->converter);
}

ef_source *ef_source_decode(const ef_context *context, ef_source *input, const char *encoding)
{
    decoded_source *decoded = EF_NEW(context, decoded_source, 1);
    if (!decoded)
        return NULL;
    decoded->converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)decoded->converter == -1) {
        if (errno == ENOMEM)
            ef_fail_memory(context);
        ef_fail(context, ENDOFIT_BAD_USAGE,
                "--encoding '%s' is unknown; try windows-1252 or UTF-16, or see `iconv --list`",
                encoding);
        return NULL;
    }
    decoded->source = (ef_source){input->name, input->size, read_decoded, close_decoded};
    decoded->input = input;
    decoded->encoding = encoding;
    decoded->next = decoded->encoded;
    return &decoded->source;
}
