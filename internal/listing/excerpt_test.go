package listing

import "testing"

func TestWithoutArguments(t *testing.T) {
	for name, want := range map[string]string{
		"sort":                       "sort",
		"sort<std::pair<int, int> >": "sort",
		"operator<< <char>":          "operator<<",
		"operator><int>":             "operator>",
		"operator<=>":                "operator<=>",
		"operator->":                 "operator->",
		"operator>>":                 "operator>>",
		"<lambda>":                   "<lambda>",
	} {
		if got := withoutArguments(name); got != want {
			t.Errorf("withoutArguments(%q) = %q, want %q", name, got, want)
		}
	}
}
