/* Stands in for bcryptprimitives.dll, which Rust's standard library needs. Windows 10 has it, but
   Wine 8 does not. */

#include <windows.h>

#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T len) {
    return RtlGenRandom(bytes, len);
}
