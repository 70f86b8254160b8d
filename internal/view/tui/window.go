package tui

// area is a rectangle of the screen.
type area struct{ x, y, width, height int }

func (a area) holds(x, y int) bool {
	return x >= a.x && x < a.x+a.width && y >= a.y && y < a.y+a.height
}

// window is a cursor in some rows, and the part of them that is in sight.
type window struct {
	area               // where it was last drawn
	count, cursor, top int
	centre             bool // on the cursor, when it is next drawn
}

// place puts the window on the screen with its cursor in sight.
func (w *window) place(a area) {
	w.area = a
	w.move(0)
	if w.centre {
		w.top, w.centre = w.cursor-a.height/2, false
	}
	w.top = max(min(w.top, w.cursor-w.margin()), w.cursor+w.margin()-a.height+1)
	w.top = max(min(w.top, w.count-a.height), 0)
}

// margin is how many rows stay in sight beyond the cursor.
func (w *window) margin() int { return min(2, w.height/4) }

func (w *window) move(rows int) { w.cursor = max(min(w.cursor+rows, w.count-1), 0) }

// page moves both the rows and the cursor.
func (w *window) page(pages int) {
	rows := pages * max(w.height-1, 1)
	w.top += rows
	w.move(rows)
}

// scroll moves the rows, and the cursor only to keep it in sight. Where the rows can go no further, it goes on.
func (w *window) scroll(rows int) {
	top := max(min(w.top+rows, w.count-w.height), 0)
	if top == w.top {
		w.move(rows / max(rows, -rows))
		return
	}
	w.top = top
	w.cursor = max(min(w.cursor, top+w.height-1-w.margin()), top+w.margin())
	w.move(0)
}

// reveal moves the cursor, and leaves the rows still if it stays in sight.
func (w *window) reveal(row int) {
	w.cursor = row
	w.centre = w.centre || row < w.top || row >= w.top+w.height
}

// lines draws the rows in sight, and fills the rest of the window with blanks.
func (w *window) lines(draw func(row int) string) []string {
	lines := make([]string, w.height)
	for y := range lines {
		if w.top+y < w.count {
			lines[y] = draw(w.top + y)
		} else {
			lines[y] = blanks(w.width)
		}
	}
	return lines
}
