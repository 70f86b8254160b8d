package browsertest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	recordings = "../testdata/recordings/"
	recording  = recordings + "x86_64/perf.data"
	selected   = "#assembly .selected"
)

func workload(args ...string) []string {
	return append(args, "--symfs", recordings+"x86_64/symfs", "--prefix", recordings+"src", "--prefix-strip", "1")
}

func TestProfilePage(t *testing.T) {
	b := open(t, workload("annotate", "-i", recording, "--html-cover", "100")...)
	b.expect(text("#coverage"), "contains source")

	t.Log("a link addresses an instruction")
	b.visit("#walk_list+0x10")
	b.expect(text(selected), "13b0", "0x8(%rdi),%rax", "node.key")
	b.expect(text("#source .selected"), "sum += n->key;")
	b.press("j")
	b.expect("location.hash", "#walk_list+0x14")
	b.expect(`document.querySelectorAll(".arrows .back").length`, "1")
	b.expect(text(".chip.loop"), "loop")

	t.Log("the filter opens a function, and the panes are linked through inlined calls")
	b.press("/hash" + enter)
	b.expect(text("#name"), "hash_loop")
	b.point("#assembly .row", "rol")
	b.expect(text("#source .hovered"), "h = mix(h, i);", "return rotate(h, 13)", "x << r")
	b.point("#source .row", "h ^= v")
	b.expect(text("#assembly .hovered"), "xor")
	b.click("#source .row", "x << r")
	b.expect(text("#detail"), "rol", "rotate workload.c:38", "inlined in mix workload.c:44", "inlined in hash_loop workload.c:50")

	t.Log("a call can be followed, and there is a way back")
	b.visit("#main")
	b.press("fatomic_add" + enter + enter)
	b.expect(text("#name"), "atomic_add")
	b.press(backspace)
	b.expect(text(selected), "call", "atomic_add")

	t.Log("themes")
	background := "getComputedStyle(document.body).backgroundColor"
	b.expect(background, "255, 255, 255")
	b.press("d")
	b.expect(background, "20, 23, 28")

	t.Log("the other sheets")
	b.click("#types-link", "Data types")
	b.expect(text("#sheet"), "struct node", "visits")
	b.click("#coverage", "samples")
	b.expect(text("#sheet"), "4,631", "contains source", "not annotated", "[vdso]")

	t.Log("a narrow window and a damaged link")
	b.resize(400, 700)
	b.visit("#%e2%8+0xzz")
	b.expect(text(selected), "%")
	b.expect("document.documentElement.scrollWidth <= innerWidth", "true")
}

func TestHostileText(t *testing.T) {
	const attack = `</script><!--<script>window.hit=1</script><img/src/onerror=window.hit=1>{{script}}"'&amp;`
	dir := t.TempDir()
	program := filepath.Join(dir, "opt/demo/workload")
	source, err := os.ReadFile(recordings + "src/workload.c")
	if err == nil {
		err = os.MkdirAll(filepath.Dir(program), 0o755)
	}
	if err == nil {
		hostile := strings.Replace(string(source), "sum += n->key;", attack+"\u202e\x1b\xff", 1)
		err = os.WriteFile(filepath.Join(dir, "workload.c"), []byte(hostile), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	run(t, tool(t, "x86_64-linux-gnu-objcopy"), "--redefine-sym", "walk_list="+strings.ReplaceAll(attack, "=", ":")+"\u202e",
		"--redefine-sym", "saxpy=__proto__", recordings+"x86_64/symfs/opt/demo/workload", program)
	name := strings.ReplaceAll(attack, "=", ":")
	flags := []string{"--symfs", dir, "--prefix", dir, "--prefix-strip", "1"}

	mustBeInert := func(b tab) {
		b.Helper()
		b.expect(`[window.hit, document.images.length, document.querySelectorAll("script:not([type])").length, /[\u202e\x1b]/.test(document.body.innerText)]`, ",0,1,false")
		b.expect("typeof window.hit", "undefined")
		b.expect(`(() => { try { document.body.innerHTML = "<b>" } catch (e) { return e.name } })()`, "TypeError")
	}
	b := open(t, append([]string{"annotate", "-i", recording}, flags...)...)
	b.press("/onerror" + enter)
	b.expect(`document.getElementById("name").title`, name+`\u202e`)
	b.expect(text("#source"), attack)
	b.expect("location.hash", "script")
	b.visit(b.eval("location.hash"))
	b.expect(text("#source"), attack)
	mustBeInert(b)
	b.visit("#__proto__")
	b.expect(text("#name"), "__proto__")

	b = open(t, append([]string{"diff", recording, recording, "-s", name + "\u202e"}, flags...)...)
	b.expect(`document.querySelector("#aligned h2").title`, name)
	for strings.Contains(b.eval(text("#aligned button")), "Show") {
		b.click("#aligned button", "Show")
	}
	b.expect(text("#aligned"), attack)
	mustBeInert(b)
}

// record compiles a C program and records it, with call chains.
func record(t *testing.T, dir, name, code string) string {
	t.Helper()
	return recordAs(t, "gcc", "-O0", dir, name, code)
}

func recordAs(t *testing.T, compiler, level, dir, name, code string) string {
	t.Helper()
	program, data := filepath.Join(dir, "prog"), filepath.Join(dir, name)
	if err := os.WriteFile(program+".c", []byte(code), 0o644); err != nil {
		t.Fatal(err)
	}
	run(t, tool(t, compiler), level, "-g", "-o", program, program+".c")
	if out, err := attempt(t, hotasm(t), "record", "-g", "-e", "cpu-clock", "-o", data, "--", program); err != nil {
		missing(t, "leave to sample: "+string(out))
	}
	return data
}

func TestLongFunction(t *testing.T) {
	data := record(t, t.TempDir(), "perf.data", `void slide(void) { __asm__(".rept 20000\nnop\n.endr"); }
int main(void) { for (int i = 0; i < 50000; i++) slide(); }`)
	b := open(t, "annotate", "-i", data, "--children")
	b.visit("#main")
	b.expect(text(selected), "slide")
	b.expect(text("#detail"), "under this call")

	b.press(enter + end)
	b.expect(text(selected), "ret")
	b.expect(`document.querySelectorAll("#assembly .row").length < 100`, "true")

	t.Log("the middle of the heat strip is the middle of the function")
	b.click("#strip", "")
	b.expect(`Math.round(document.querySelector("#assembly .row").index / 1000)`, "10")
}
