package input_test

import (
	"testing"

	"github.com/hotasm/hotasm/internal/input"
)

func TestBadSpellings(t *testing.T) {
	for _, s := range []string{"x", "3-1", "-1", "1-", "99999999999"} {
		if _, err := input.ParseIDs(s); err == nil {
			t.Errorf("took %q for numbers", s)
		}
	}
	for _, s := range []string{"x", "2,1", "1,2,3", "-1,", "1.0123456789,", "10%/0", "10%/11", "50%-20%", "NaN%", "10-20%", "99999999999999,"} {
		if _, err := input.ParseTimes(s); err == nil {
			t.Errorf("took %q for a time", s)
		}
	}
}
