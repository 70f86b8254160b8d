function spin(n) {
  let x = 1;
  for (let i = 0; i < n; i++) {
    x = (Math.imul(x, 1103515245) + i) | 0;
  }
  return x;
}
let t = 0;
for (let i = 0; i < 2000; i++) t ^= spin(50000);
console.log(t);
