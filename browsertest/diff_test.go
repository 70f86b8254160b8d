package browsertest

import (
	"fmt"
	"testing"
)

// loops returns a program with a function that loops for each of two numbers of rounds.
func loops(work, rest int) string {
	const loop = "void %s(void) {\n\tfor (int i = 0; i < %d; i++)\n\t\tsink += i;\n}\n"
	return "volatile int sink;\n" + fmt.Sprintf(loop, "work", work) + fmt.Sprintf(loop, "rest", rest) + "int main(void) { work(); rest(); }"
}

func TestDiffPage(t *testing.T) {
	dir := t.TempDir()
	before := record(t, dir, "before.data", loops(600_000_000, 1000))
	b := open(t, "diff", before, record(t, dir, "after.data", "\n\n"+loops(20_000_000, 100_000_000)))
	b.expect(text("#verdict .better"), "−")

	const first = "#functions tbody tr:first-child"
	b.expect(text(first), "work")
	b.click("#functions th button", "Slower first")
	b.expect(text(first), "rest")
	b.press("/prog wor")
	b.expect(text(first), "work")
	b.reject(text("#functions"), "rest")

	b.click("#functions a", "work")
	b.expect("location.hash", "#function-1")
	b.expect(text(".line td:nth-child(6)"), "i < 20000000")
	b.reject(text(".line td:nth-child(3)"), "20000000")
	b.expect(`String(Math.abs(document.querySelector("#aligned header").getBoundingClientRect().top) < 1)`, "true")
	b.click("#aligned button", "By address")
	b.expect(text(".ordered .from"), "sink += i")

	colour := func(name string) string {
		return `[...document.querySelectorAll(".box")].find(box => box.title === "` + name + `").style.getPropertyValue("--colour")`
	}
	b.eval("String(scrollTo(0, 0))")
	b.expect(colour("work"), "--good")
	b.expect(colour("rest"), "--heat")
	b.click("#flame button", "Invert")
	b.expect(text(".box:nth-child(2)"), "work")
	b.click(".box", "rest")
	b.click("#flame a", "Open")
	b.expect(text("#aligned h2"), "rest")
}
