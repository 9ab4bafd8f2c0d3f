// Linked into sanitized programs. MPI unloads its plugins before leaks are reported, and a leak
// from an unloaded file cannot be told from ours, nor suppressed.
extern "C" __attribute__((visibility("default"))) int dlclose(void* /*handle*/) { return 0; }
