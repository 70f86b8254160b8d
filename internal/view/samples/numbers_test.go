package samples

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/hotasm/hotasm/internal/view/spell"
)

func TestNumbersAgreeWithFmt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 20000 {
		n := random.Uint64() >> (i % 65)
		got := spell.AppendWideHex(spell.AppendWideHex(nil, n, false), n, true)
		got = appendSeconds(appendSeconds(appendRight(got, n, 10), n, 5, false), n, 0, true)
		want := fmt.Sprintf("%16x%016x%10d%5d.%06d%d.%09d", n, n, n, n/1e9, n%1e9/1e3, n/1e9, n%1e9)
		if string(got) != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}
