/* The parts of a workbook, in the order of PARTS. They are zipped here, since a change to a zipped
 * file would only break its checksum. */
#include "harness.h"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>

static const char *const PARTS[] = {"xl/a.xml",   "xl/strings.xml",  "xl/styles.xml",
                                    "xl/b.xml",   "xl/workbook.xml", "xl/_rels/workbook.xml.rels",
                                    "_rels/.rels"};

static void write_workbook(const char *path, fuzz_part rest)
{
    unlink(path);
    struct archive *archive = archive_write_new();
    archive_write_set_format_zip(archive);
    archive_write_zip_set_compression_store(archive);
    fuzz_require(archive_write_open_filename(archive, path) == ARCHIVE_OK, "a scratch file");
    for (size_t i = 0; i < EF_COUNT(PARTS); i++) {
        fuzz_part part = fuzz_take(&rest);
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, PARTS[i]);
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_entry_set_size(entry, (la_int64_t)part.size);
        archive_write_header(archive, entry);
        archive_write_data(archive, part.bytes, part.size);
        archive_entry_free(entry);
    }
    fuzz_require(archive_write_free(archive) == ARCHIVE_OK, "a scratch file");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_path("input.xlsx");
    write_workbook(path, (fuzz_part){(const char *)data, size});
    endofit_options *options = fuzz_options();
    endofit_error error;
    fuzz_finish_table(endofit_table_read(&path, 1, options, &error), &error);
    endofit_options_free(options);
    return 0;
}
