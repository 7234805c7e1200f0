/* The release of clFFT whose interface clspectra's stand-in has. Some programs include only this. */

#define clfftVersionMajor 2
#define clfftVersionMinor 12
#define clfftVersionPatch 2
