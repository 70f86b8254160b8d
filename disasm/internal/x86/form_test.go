package x86

import "testing"

// TestTables parses every row, and checks that no form is hidden by one before it.
func TestTables(t *testing.T) {
	total := 0
	for m, table := range tableOf {
		if table == nil {
			continue
		}
		for opcode := range 256 {
			forms := *table.load(byte(opcode))
			total += len(forms)
			for i, f := range forms {
				for _, earlier := range forms[:i] {
					if f.accepts&^earlier.accepts == 0 {
						t.Errorf("map %d, opcode %02x: %s is hidden by %s", m, opcode, f.names[0].text, earlier.names[0].text)
					}
				}
			}
		}
	}
	if total < 2000 {
		t.Errorf("only %d forms", total)
	}
}

// BenchmarkFirstUse measures what a run pays for the tables if it meets every one-byte opcode.
func BenchmarkFirstUse(b *testing.B) {
	for b.Loop() {
		fresh := table{text: &textOneByte}
		for opcode := range 256 {
			fresh.load(byte(opcode))
		}
	}
}
