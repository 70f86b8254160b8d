//go:build ignore

// Anonymize copies a recording without what its header says about the machine.
package main

import (
	"log"
	"os"

	"github.com/hotasm/hotasm/perfdata"
)

func main() {
	in, err := perfdata.Open(os.Args[1])
	check(err)
	out, err := os.Create(os.Args[2])
	check(err)
	w := perfdata.NewWriter(out, &perfdata.Header{Events: in.Events, Arch: in.Arch, BPFPrograms: in.BPFPrograms, BTF: in.BTF})
	for record, err := range in.Records() {
		check(err)
		check(w.WriteRaw(record.Data))
	}
	check(w.Close())
	check(out.Close())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
