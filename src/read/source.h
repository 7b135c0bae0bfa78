/* Streams of bytes. A source that transforms another, such as a decoder, is again a source. */
#ifndef EF_READ_SOURCE_H
#define EF_READ_SOURCE_H

#include "base/context.h"

typedef struct ef_source ef_source;
struct ef_source {
    const char *name; /* for messages */
    size_t size;      /* about how many bytes there are, or 0 if that is unknown */
    /* Gives up to `room` bytes, which is at least EF_LEAST_READ, and none only at the end. */
    bool (*read)(const ef_context *context, ef_source *source, char *bytes, size_t room,
                 size_t *count);
    void (*close)(ef_source *source);
};

enum {
    EF_LEAST_READ = 16
};

/* A file, or standard input for "-". */
ef_source *ef_source_open(const ef_context *context, const char *path);

/* The text of `input` in UTF-8. Closing it leaves `input` open. */
ef_source *ef_source_decode(const ef_context *context, ef_source *input, const char *encoding);

#endif
