// Runs single x86-64 instructions. It reads struct step from its input, and writes each back as it was after one
// step of the processor.
#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { DATA = 0x10000000, SIZE = 0x4000, FILL = 0xa5, TRAP_FLAG = 0x100, STATUS_FLAGS = 0x8d5, XSTATE_BV = 512, XSTATE_SSE = 2 };

static struct step {
	uint8_t code[16];
	uint64_t regs[16];  // in DWARF's order
	uint8_t xmm[16][16];
	uint64_t flags;     // the status flags
	uint64_t ran;       // zero if the instruction faulted
	uint64_t from, to;  // the range of memory that changed
} step;

static const int order[16] = {
	REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
	REG_R8, REG_R9, REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15,
};

static uint8_t *code;
static sigjmp_buf done;

static void handle(int signal, siginfo_t *info, void *context)
{
	greg_t *regs = ((ucontext_t *)context)->uc_mcontext.gregs;
	fpregset_t vectors = ((ucontext_t *)context)->uc_mcontext.fpregs;
	if (signal == SIGUSR1) {
		memcpy(vectors->_xmm, step.xmm, sizeof step.xmm);
		((uint8_t *)vectors)[XSTATE_BV] |= XSTATE_SSE;
		for (int i = 0; i < 16; i++)
			regs[order[i]] = step.regs[i];
		regs[REG_RIP] = (greg_t)code;
		regs[REG_EFL] = TRAP_FLAG | step.flags;
		return;
	}
	for (int i = 0; i < 16; i++)
		step.regs[i] = regs[order[i]];
	memcpy(step.xmm, vectors->_xmm, sizeof step.xmm);
	step.flags = regs[REG_EFL] & STATUS_FLAGS;
	step.ran = signal == SIGTRAP;
	siglongjmp(done, 1);
}

int main(void)
{
	static char stack[1 << 17];
	sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
	const int signals[] = {SIGUSR1, SIGTRAP, SIGILL, SIGSEGV, SIGBUS, SIGFPE};
	for (int i = 0; i < 6; i++)
		sigaction(signals[i], &(struct sigaction){.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER}, NULL);
	code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	uint8_t *data = mmap((void *)DATA, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
	if (code == MAP_FAILED || data == MAP_FAILED)
		return 1;

	while (fread(&step, sizeof step, 1, stdin) == 1) {
		memcpy(code, step.code, sizeof step.code);
		memset(data, FILL, SIZE);
		if (!sigsetjmp(done, 0))
			raise(SIGUSR1);
		for (int i = 0; i < SIZE; i++) {
			if (data[i] != FILL) {
				step.from = step.from ? step.from : DATA + i;
				step.to = DATA + i + 1;
			}
		}
		fwrite(&step, sizeof step, 1, stdout);
	}
	return 0;
}
