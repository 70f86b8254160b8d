package cli

import (
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/hotasm/hotasm/internal/testenv"
	"github.com/hotasm/hotasm/perfdata"
)

// trace single-steps a program, and returns the address of every instruction that it ran.
func trace(t *testing.T, program string) (addrs []uint64) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd := exec.CommandContext(t.Context(), program)
	cmd.SysProcAttr = &syscall.SysProcAttr{Ptrace: true}
	if err := cmd.Start(); err != nil {
		testenv.Missing(t, "leave to use ptrace: "+err.Error())
	}
	for pid := cmd.Process.Pid; ; {
		var status syscall.WaitStatus
		var regs syscall.PtraceRegs
		if _, err := syscall.Wait4(pid, &status, 0, nil); err != nil || !status.Stopped() || syscall.PtraceGetRegs(pid, &regs) != nil {
			return addrs
		}
		addrs = append(addrs, regs.Rip)
		if err := syscall.PtraceSingleStep(pid); err != nil {
			t.Fatal(err)
		}
	}
}

func TestBranchStacks(t *testing.T) {
	const depth, cyclesEach = 16, 2
	program := build(t, "gcc", "-O1", "-static", "-nostdlib", "testdata/branches.c")
	next, last := map[uint64]uint64{}, uint64(0)
	for _, m := range regexp.MustCompile(`(?m)^ +([0-9a-f]+):`).FindAllStringSubmatch(testenv.Run(t, "objdump", "-dw", program), -1) {
		addr, _ := strconv.ParseUint(m[1], 16, 64)
		next[last], last = addr, addr
	}

	// The pretended processor takes two cycles over each instruction, and mispredicts every fourth branch.
	ran, taken, missed := map[address]uint64{}, map[address]uint64{}, map[address]uint64{}
	addrs := trace(t, program)
	var history []perfdata.Branch
	var since uint16
	for i, addr := range addrs[:len(addrs)-1] {
		ran[address(addr)]++
		if since++; addrs[i+1] != next[addr] {
			flags := perfdata.Predicted
			if len(history)%4 == 0 {
				flags = perfdata.Mispredicted
			}
			history, since = append(history, perfdata.Branch{From: addr, To: addrs[i+1], Flags: flags.WithCycles(cyclesEach * since)}), 0
		}
	}
	// Stacks overlap by one entry, so that every run of code between branches is in just one.
	var samples []perfdata.Sample
	for at := 0; at < len(history)-1; at += depth - 1 {
		stack := slices.Clone(history[at:min(at+depth, len(history))])
		slices.Reverse(stack)
		samples = append(samples, perfdata.Sample{IP: stack[0].To, Branches: stack})
		for _, b := range stack {
			taken[address(b.From)]++
			missed[address(b.From)] += uint64(b.Flags & perfdata.Mispredicted)
		}
	}
	attr := perfdata.Attr{SampleType: perfdata.FieldBranchStack, BranchSampleType: perfdata.BranchAny | perfdata.BranchUser}
	recording := synthesize(t, program, 0x400000, attr, samples)

	var shares []float64
	for _, in := range annotated(t, "-i", recording).function(t, "turns").Instructions {
		if in.Runs != ran[in.Address] || in.Taken != taken[in.Address] || in.Mispredicted != missed[in.Address] || in.Taken > 0 && in.IPC != 1.0/cyclesEach {
			t.Errorf("%+v ran %d times, with %d branches and %d misses", in, ran[in.Address], taken[in.Address], missed[in.Address])
		}
		shares = append(shares, in.TakenPercent)
		if strings.HasPrefix(in.Text, "call *") && (len(in.Targets) != 2 || in.Targets[0].Name != "common" || in.Targets[1].Name != "rare" || in.Targets[0].Taken+in.Targets[1].Taken != in.Taken) {
			t.Errorf("the indirect call goes to %+v", in.Targets)
		}
	}
	if !slices.Contains(shares, 90) && !slices.Contains(shares, 10) {
		t.Errorf("no branch goes one way one time in ten: %v", shares)
	}
	mustHold(t, hotasm(t, "-i", recording, "turns").stdout, "block ran 300×", "block ran 30×", "IPC 0.50", "% to common, ")

	// A stack of calls alone says nothing of blocks.
	attr.BranchSampleType = perfdata.BranchAnyCall
	if out := hotasm(t, "-i", synthesize(t, program, 0x400000, attr, samples)).stdout; strings.Contains(out, "block ran") {
		t.Errorf("blocks were counted from a filtered stack:\n%s", out)
	}
}
