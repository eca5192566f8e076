// Stands in for the GPL library libjbig in the wheel's copy of LibTIFF. JBIG compresses bilevel
// faxes, so no volume needs it, and a file that uses it fails with this message.

enum { kNotImplemented = 7 << 4 };

const char* jbg_strerror(void) { return "JBIG compression is not supported"; }
int jbg_dec_in(void) { return kNotImplemented; }
int jbg_newlen(void) { return kNotImplemented; }
void jbg_dec_init(void) {}
void jbg_dec_free(void) {}

// LibTIFF calls these only after a successful decoding, or to write JBIG, which is never asked for.
void jbg_dec_getimage(void) { __builtin_trap(); }
void jbg_dec_getsize(void) { __builtin_trap(); }
void jbg_enc_init(void) { __builtin_trap(); }
void jbg_enc_out(void) { __builtin_trap(); }
void jbg_enc_free(void) { __builtin_trap(); }
