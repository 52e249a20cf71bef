// Plays NVIDIA's management library: card 1 is an L4, and card 2 refuses every optional question.
#include <cstring>

enum { OK = 0, INVALID_ARGUMENT = 2, NOT_SUPPORTED = 3, NOT_FOUND = 6 };
using Card = long;

extern "C" {
int nvmlInitWithFlags(unsigned) { return OK; }
int nvmlShutdown() { return OK; }
int nvmlSystemGetDriverVersion(char* text, unsigned) { strcpy(text, "535.183.01"); return OK; }
int nvmlSystemGetCudaDriverVersion_v2(int* version) { *version = 12020; return OK; }
int nvmlDeviceGetCount_v2(unsigned* count) { *count = 2; return OK; }
int nvmlDeviceGetDeviceHandleFromMigDeviceHandle(Card, Card*) { return INVALID_ARGUMENT; }

int nvmlDeviceGetHandleByIndex_v2(unsigned index, Card* card) {
  *card = index + 1;
  return index < 2 ? OK : INVALID_ARGUMENT;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, Card* card) {
  *card = 1;
  return strcmp(uuid, "GPU-l4") ? NOT_FOUND : OK;
}

int nvmlDeviceGetName(Card card, char* text, unsigned) {
  strcpy(text, card == 1 ? "NVIDIA L4" : "GRID A100");
  return OK;
}

int nvmlDeviceGetCudaComputeCapability(Card card, int* major, int* minor) {
  *major = 8;
  *minor = card == 1 ? 9 : 0;
  return OK;
}

int nvmlDeviceGetMemoryInfo(Card card, unsigned long long* total_free_used) {
  total_free_used[0] = 24000000000;
  total_free_used[1] = 23000000000;
  return card == 1 ? OK : NOT_SUPPORTED;
}

int nvmlDeviceGetMaxClockInfo(Card card, int clock, unsigned* megahertz) {
  *megahertz = clock == 2 ? 6251 : 2040;
  return card == 1 ? OK : NOT_SUPPORTED;
}

int nvmlDeviceGetMemoryBusWidth(Card card, unsigned* bits) {
  *bits = 192;
  return card == 1 ? OK : NOT_SUPPORTED;
}
}
