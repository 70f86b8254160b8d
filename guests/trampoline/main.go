// Command trampoline keeps a BPF program and its trampoline busy, in an x86-64 guest, until it is killed. It makes a
// file named attached once they are in place.
package main

import (
	"log"
	"os"
	"syscall"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/asm"
	"github.com/cilium/ebpf/link"
)

func main() {
	program, err := ebpf.NewProgram(&ebpf.ProgramSpec{
		Name: "count_down", Type: ebpf.Tracing, AttachType: ebpf.AttachTraceFEntry, AttachTo: "__x64_sys_umask", License: "GPL",
		Instructions: asm.Instructions{
			asm.Mov.Imm(asm.R0, 50),
			asm.Sub.Imm(asm.R0, 1).WithSymbol("again"),
			asm.JNE.Imm(asm.R0, 0, "again"),
			asm.Return(),
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	attachment, err := link.AttachTracing(link.TracingOptions{Program: program})
	if err != nil {
		log.Fatal(err)
	}
	if err := os.WriteFile("attached", nil, 0o600); err != nil {
		log.Fatal(err)
	}
	defer attachment.Close()
	for {
		syscall.Umask(0)
	}
}
