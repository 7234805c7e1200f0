/* The release of clFFT whose interface the stand-in has. Some programs include this file alone. */

#define clfftVersionMajor 2
#define clfftVersionMinor 12
#define clfftVersionPatch 2
