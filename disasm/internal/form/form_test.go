package form

import "testing"

func TestTemplates(t *testing.T) {
	operands := []Operand{
		{Name: "reg", Text: "r<$>"},
		{Name: "even", Append: func(b []byte, _ Word, n int64) []byte {
			if n%2 != 0 {
				return nil
			}
			return AppendInt(b, n)
		}},
	}
	const declined = "next"
	for text, want := range map[string]string{
		"op <[7:4]>, <[0]>":            "op\t15, 0",
		"<s[7:4]> <s[1,7:4]> <[11:0]>": "-1\t-1 498",
		"<[1:0]+1*4-pc>":               "-88",
		"<hex [11:4]> <addr pc>":       "0x1f\t64",
		"<[1:0]?a|b|c>":                "c",
		"<[1:0]?1=a|b>":                "b",
		"<[1:0]?a|*=z>":                "z",
		"<[1:0]?2=<[8]?x|y>>":          "y",
		"<reg [1:0]>":                  "r2",
		"<even [1:0]>":                 "2",
		"<[7:6]-[5:4]?>equal":          "equal",
		"<[1:0]?a|b>":                  declined,
		"<[1:0]-[5:4]?>equal":          declined,
		"<even [5:4]>":                 declined,
		"a<refuse>":                    declined,
	} {
		table := Table{
			Key:      func(w Word) int64 { return w.U(0, 4) },
			Operands: operands,
			Forms:    []Form{{0xf, 0x3, "other key"}, {0x100, 0, "other bit"}, {0x3, 0x2, text}, {0, 0, declined}},
		}
		if got := string(table.Append([]byte("; "), 0x1f2, 100)); got != "; "+want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestCheckFindsAFormThatCannotMatch(t *testing.T) {
	if (&Table{Forms: []Form{{0x1, 0x3, "op"}}}).Check() == nil {
		t.Error("got no error")
	}
}
