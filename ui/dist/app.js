// Built from ui/src by `make ui`. What it includes of others is in licenses.txt.
var __defProp = Object.defineProperty;
var __export = (target, all) => {
  for (var name in all)
    __defProp(target, name, { get: all[name], enumerable: true });
};

// node_modules/preact/dist/preact.mjs
var n;
var t;
var r;
var i;
var f;
var u;
var o;
var e;
var l;
var c;
var a;
var s;
var h = /* @__PURE__ */ Symbol.for("pv");
var p = {};
var y = [];
var v = /^m(i|n|o|s|text|space)$/;
var w = Array.isArray;
var d = y.slice;
var _ = Object.assign;
function g(n3) {
  n3 && n3.parentNode && n3.remove();
}
function k(n3, t4, r4) {
  var i4, f5, u4, o5 = {}, e4 = arguments.length;
  for (u4 in t4) "key" == u4 ? i4 = t4[u4] : "ref" == u4 && "function" != typeof n3 ? f5 = t4[u4] : o5[u4] = t4[u4];
  return e4 > 2 && (o5.children = e4 > 3 ? d.call(arguments, 2) : r4), m(n3, o5, i4, f5, null);
}
function m(r4, i4, f5, u4, o5) {
  var e4 = { type: r4, props: i4, key: f5, ref: u4, __k: null, __: null, __b: 0, __e: null, __c: null, constructor: h, __v: o5 || ++t, __i: -1, __u: 0 };
  return !o5 && n.vnode && n.vnode(e4), e4;
}
function $(n3) {
  return n3.children;
}
function x(n3, t4) {
  this.props = n3, this.context = t4, this.__g = 0;
}
function S(n3, t4) {
  if (null != t4) {
    for (var r4; t4 < n3.__k.length; t4++) if ((r4 = n3.__k[t4]) && r4.__e) return r4.__e;
    if ("function" != typeof n3.type || n3.props.__P) return null;
  }
  return n3.__ && S(n3.__, n3.__i + 1);
}
function C(t4) {
  (8 & t4.__g || (t4.__g |= 8, i.push(t4), u++)) && f == n.debounceRendering || ((f = n.debounceRendering) || queueMicrotask)(j);
}
function j() {
  try {
    for (var t4, r4, e4, l4, c4, a5, s3, p3 = 1; i.length; ) if (n.__k && n.__k(), i.length > p3 && i.sort(o), t4 = i.shift(), p3 = i.length, t4 && 8 & t4.__g && (c4 = t4.__P) && (l4 = (r4 = t4.__v).__e, a5 = [], s3 = [], (e4 = _({ constructor: h }, r4)).__v = r4.__v + 1, n.vnode && n.vnode(e4), N(c4, e4, r4, t4.__n, c4.namespaceURI, 32 & r4.__u ? [l4] : null, a5, l4 || S(r4), 32 & r4.__u, s3), e4.__v = r4.__v, e4.__.__k[e4.__i] = e4, B(a5, e4, s3), r4.__ = r4.__e = null, e4.__e != l4)) for (; (e4 = e4.__) && e4.__c && !e4.props.__P; ) e4.__e = null, e4.__k.some(function(n3) {
      return n3 && (e4.__e = n3.__e);
    });
  } finally {
    (u = i.length) && (f || queueMicrotask)(j);
  }
}
function L(n3, t4, r4, i4, f5, u4, o5, e4, l4, c4, a5) {
  var s3, h4, v4, d4, _5, g5, k4, b3 = i4.__k || y;
  for (w(t4) || (t4 = [t4]), l4 = H(r4, t4, b3, l4, g5 = t4.length), s3 = 0; s3 < g5; s3++) null != (v4 = r4.__k[s3]) && (h4 = ~v4.__i && b3[v4.__i] || p, v4.__i = s3, k4 = N(n3, v4, h4, f5, u4, o5, e4, l4, c4, a5), d4 = v4.__e, (h4.ref != v4.ref || 8 & h4.__u) && (h4.ref && E(h4.ref, null, v4, h4), v4.ref && a5.push(v4.ref, v4.__c || d4, v4)), _5 = _5 || d4, !(4 & v4.__u) || v4.__v && l4 && l4 == h4.__e && "function" == typeof v4.type ? "function" == typeof v4.type && void 0 !== k4 ? l4 = k4 : d4 && (l4 = d4.nextSibling) : l4 = I(v4, l4, n3, !h4.__v), h4.__ && (h4.__ = h4.__e = null), v4.__u &= -21);
  return r4.__e = _5, l4;
}
function H(n3, t4, r4, i4, f5) {
  var u4, o5, e4, l4, c4, a5, s3, p3, y5, v4 = r4.length, d4 = v4, _5 = 0, g5 = 0, k4 = n3.__k = Array(f5);
  for (u4 = 0; u4 < f5; u4++) null != (o5 = t4[u4]) && "boolean" != typeof o5 && "function" != typeof o5 ? ("object" != typeof o5 || o5.constructor === String ? o5 = k4[u4] = m(null, o5) : w(o5) ? o5 = k4[u4] = m($, { children: o5 }) : o5.constructor === h && o5.__b ? o5 = k4[u4] = m(o5.type, o5.props, o5.key, o5.ref, o5.__v) : k4[u4] = o5, l4 = u4 + _5, o5.__ = n3, o5.__b = n3.__b + 1, e4 = null, ~(c4 = o5.__i = A(o5, r4, l4, d4)) && (d4--, (e4 = r4[c4]) && (e4.__u |= 2)), e4 && e4.__v ? (o5.__u |= 16, c4 == l4 - 1 ? _5-- : c4 == l4 + 1 ? _5++ : c4 != l4 && (c4 > l4 ? _5-- : _5++, g5 = 1)) : (~c4 || (f5 > v4 ? _5-- : f5 < v4 && _5++), "function" != typeof o5.type && (o5.__u |= 4))) : k4[u4] = null;
  if (g5) {
    for (a5 = [], s3 = [], u4 = 0; u4 < f5; u4++) if ((o5 = k4[u4]) && 16 & o5.__u) {
      for (_5 = 0, p3 = a5.length; _5 < p3; ) a5[y5 = _5 + p3 >> 1] < o5.__i ? _5 = y5 + 1 : p3 = y5;
      a5[_5] = o5.__i, s3[u4] = _5 + 1;
    }
    for (_5 = a5.length; u4--; ) s3[u4] && (s3[u4] == _5 ? _5-- : k4[u4].__u |= 4);
  }
  if (d4) for (u4 = 0; u4 < v4; u4++) !(e4 = r4[u4]) || 2 & e4.__u || (e4.__e == i4 && (i4 = S(e4)), F(e4, e4));
  return i4;
}
function I(n3, t4, r4, i4) {
  var f5, u4, o5, e4, l4;
  if ("function" == typeof n3.type) {
    if (n3.props.__P) return t4;
    if (f5 = n3.__k) for (u4 = 0; u4 < f5.length; u4++) (o5 = f5[u4]) && (o5.__ = n3, t4 = I(o5, t4, r4, false));
    return t4;
  }
  for (t4 && !t4.parentNode && (t4 = S(n3)) && !t4.parentNode && (t4 = null), e4 = n3.__e, l4 = t4; l4 && 8 == l4.nodeType; ) l4 = l4.nextSibling;
  for (e4 != l4 && (!i4 && r4.moveBefore && e4.parentNode ? r4.moveBefore(e4, t4) : r4.insertBefore(e4, t4 || null)), t4 = e4; (t4 = t4 && t4.nextSibling) && 8 == t4.nodeType && !t4.data.startsWith("$s"); ) ;
  return t4;
}
function q(n3, t4) {
  return t4 = t4 || [], null != n3 && "boolean" != typeof n3 && (w(n3) ? n3.some(function(n4) {
    q(n4, t4);
  }) : t4.push(n3)), t4;
}
function A(n3, t4, r4, i4) {
  var f5, u4 = n3.key, o5 = n3.type, e4 = t4[r4], l4 = e4 && !(2 & e4.__u);
  if (null === e4 && null == u4 || l4 && u4 == e4.key && o5 == e4.type) return r4;
  if (i4 > (l4 ? 1 : 0)) {
    for (f5 = r4 - 1; f5 >= 0; f5--) if ((e4 = t4[f5]) && !(2 & e4.__u) && u4 == e4.key && o5 == e4.type) return f5;
    for (f5 = r4 + 1; f5 < t4.length; f5++) if ((e4 = t4[f5]) && !(2 & e4.__u) && u4 == e4.key && o5 == e4.type) return f5;
  }
  return -1;
}
function O(n3, t4, r4) {
  null == r4 && (r4 = ""), "-" == t4[0] ? n3.setProperty(t4, r4) : n3[t4] = r4;
}
function P(n3, t4, r4, i4, f5) {
  var u4, o5;
  if ("style" == t4) if ("string" == typeof r4) n3.style.cssText = r4;
  else {
    if ("string" == typeof i4 && (n3.style.cssText = i4 = ""), i4) for (t4 in i4) r4 && t4 in r4 || O(n3.style, t4);
    if (r4) for (t4 in r4) i4 && r4[t4] === i4[t4] || O(n3.style, t4, r4[t4]);
  }
  else if ("o" == t4[0] && "n" == t4[1]) "function" != typeof r4 && (r4 = null), (n3.__e || (n3.__e = {}))[t4] = r4, r4 && "function" == typeof i4 || (o5 = a[t4] || (a[t4] = T(t4)), (n3.__a || (n3.__a = {}))[t4] = c, u4 = t4 != (t4 = t4.replace(l, "$1")), (t4 = t4.slice(2))[0] < "a" && (t4 = t4.toLowerCase()), r4 ? n3.addEventListener(t4, o5, u4) : n3.removeEventListener(t4, o5, u4));
  else {
    if ("http://www.w3.org/2000/svg" == f5) t4 = t4.replace(/xlink(H|:h)/, "h").replace(/sName$/, "s");
    else if ("width" != t4 && "height" != t4 && "href" != t4 && "list" != t4 && "form" != t4 && "tabIndex" != t4 && "download" != t4 && "rowSpan" != t4 && "colSpan" != t4 && "role" != t4 && "popover" != t4 && t4 in n3) try {
      return void (n3[t4] = null == r4 ? "" : r4);
    } catch (n4) {
    }
    if ("function" == typeof r4) return;
    null == r4 || false === r4 && "-" != t4[4] ? n3.removeAttribute(t4) : n3.setAttribute(t4, "popover" == t4 && 1 == r4 ? "" : r4);
  }
}
function T(t4) {
  return function(r4) {
    var i4 = this.__e;
    if (i4) {
      if (i4 = i4[t4], null == r4[e]) r4[e] = c++;
      else if (r4[e] < this.__a[t4]) return;
      return i4(n.event ? n.event(r4) : r4);
    }
  };
}
function N(t4, r4, i4, f5, u4, o5, e4, l4, c4, a5) {
  var s3, p3, v4, w4, d4, k4, b3, m5, M2, C5, j5, H3, I3, q4, A5, O4, P6, T4, N2 = r4.type;
  if (r4.constructor !== h) return null;
  128 & i4.__u && (c4 = 32 & i4.__u, s3 = i4.__c.__z) && (r4.__u |= c4, p3 = o5 = [], 8 == s3.nodeType ? l4 = V(s3, o5) : o5.push(s3), l4 = o5[0] || l4), (s3 = n.__b) && s3(r4);
  n: if ("function" == typeof N2) {
    v4 = e4.length;
    try {
      if (m5 = r4.props, M2 = (s3 = N2.prototype) && s3.render, C5 = (s3 = N2.contextType) && f5[s3.__c], j5 = s3 ? C5 ? C5.props.value : s3.__ : f5, (w4 = i4.__c) ? (r4.__c = w4, 2 & w4.__g && (w4.__g |= 1)) : (M2 ? r4.__c = w4 = new N2(m5, j5) : (r4.__c = w4 = new x(m5, j5), w4.constructor = N2, w4.render = G), C5 && C5.sub(w4), w4.state || (w4.state = {}), w4.__n = f5, w4.__g |= 8, w4.__h = [], w4.__k = []), M2 && (w4.__s || (w4.__s = w4.state), N2.getDerivedStateFromProps && (w4.__s == w4.state && (w4.__s = _({}, w4.__s)), _(w4.__s, N2.getDerivedStateFromProps(m5, w4.__s)))), d4 = w4.props, k4 = w4.state, w4.__v = r4, i4.__c) {
        if (m5 !== d4 && M2 && !N2.getDerivedStateFromProps && w4.componentWillReceiveProps && w4.componentWillReceiveProps(m5, j5), r4.__v == i4.__v && !(8 & w4.__g) || !(4 & w4.__g) && w4.shouldComponentUpdate && false === w4.shouldComponentUpdate(m5, w4.__s, j5)) {
          r4.__v != i4.__v && (w4.props = m5, w4.state = w4.__s, w4.__g &= -9), r4.__e = i4.__e, r4.__k = i4.__k, r4.__k.some(function(n3) {
            n3 && (n3.__ = r4);
          }), y.push.apply(w4.__h, w4.__k), w4.__k = [], w4.__h.length && e4.push(w4), l4 = S(i4);
          break n;
        }
        w4.componentWillUpdate && w4.componentWillUpdate(m5, w4.__s, j5), M2 && w4.componentDidUpdate && w4.__h.push(function() {
          w4.componentDidUpdate(d4, k4, b3);
        });
      } else M2 && !N2.getDerivedStateFromProps && w4.componentWillMount && w4.componentWillMount(), M2 && w4.componentDidMount && w4.__h.push(w4.componentDidMount);
      w4.context = j5, w4.props = m5, w4.__P = t4, w4.__g &= -5, H3 = n.__r, I3 = M2 ? 1 : 25;
      do {
        w4.__g &= -9, H3 && H3(r4), s3 = w4.render(w4.props, w4.state = w4.__s, w4.context);
      } while (8 & w4.__g && --I3);
      M2 && (y.push.apply(w4.__h, w4.__k), w4.__k = []), w4.state = w4.__s, w4.getChildContext && (f5 = _({}, f5, w4.getChildContext())), M2 && i4.__c && w4.getSnapshotBeforeUpdate && (b3 = w4.getSnapshotBeforeUpdate(d4, k4)), q4 = s3 && s3.type === $ && null == s3.key ? s3.props.children : s3, m5.__P && (s3 = l4, u4 = (t4 = m5.__P).namespaceURI, c4 = o5 = null, i4.props && i4.props.__P != t4 && (i4.__k.some(function(n3) {
        n3 && F(n3, n3);
      }), i4.__k = null), l4 = i4.__k && S(i4, 0)), l4 = L(t4, q4, r4, i4, f5, u4, o5, e4, l4, c4, a5), m5.__P && (r4.__e = null, l4 = s3), r4.__u &= -161, p3 && p3.some(g), w4.__h.length && e4.push(w4), 1 & w4.__g && (w4.__g &= -4);
    } catch (t5) {
      if (e4.length = v4, r4.__v = null, c4 || o5) if (t5 && t5.then) {
        if (r4.__u |= 128 | c4, o5) {
          for (~(P6 = o5.indexOf(l4 || void 0)) || (P6 = o5.length); (T4 = o5[P6 - 1]) && 8 == T4.nodeType; ) P6--;
          for (; P6 < o5.length; P6++) if (T4 = o5[P6]) if (o5[P6] = null, A5) {
            if (T4 == O4) break;
          } else {
            if (8 != T4.nodeType) break;
            T4.data.startsWith("$s") && (O4 = V(A5 = T4));
          }
        }
        if (!A5) {
          for (; l4 && 8 == l4.nodeType && l4.nextSibling; ) l4 = l4.nextSibling;
          A5 = l4;
        }
        (s3 = V(A5 = r4.__c.__z || (r4.__c.__z = A5))) ? (r4.__e = A5, l4 = s3) : r4.__e = l4, l4 = l4 && l4.nextSibling;
      } else o5 && o5.some(g);
      else r4.__e = i4.__e;
      r4.__k || (r4.__k = i4.__k || []), r4.__k.some(function(n3) {
        n3 && (n3.__ = r4);
      }), t5 && t5.then || z(r4), (s3 = i4.__c) && s3.__v != r4 && ((r4.__c = s3).__v = r4), n.__e(t5, r4, i4);
    }
  } else l4 = r4.__e = D(i4.__e, r4, i4, f5, u4, o5, e4, c4, a5, t4);
  return (s3 = n.diffed) && s3(r4), l4;
}
function V(n3, t4) {
  if (n3 && 8 == n3.nodeType && n3.data.startsWith("$s")) for (var r4 = 1; n3 = n3.nextSibling; ) {
    if (8 == n3.nodeType) {
      if (n3.data.startsWith("$s")) r4++;
      else if (n3.data.startsWith("/$s") && !--r4) return n3;
    }
    t4 && t4.push(n3);
  }
}
function z(n3) {
  n3 && (n3.__c && (n3.__c.__g |= 4), n3.__k && n3.__k.some(z));
}
function B(t4, r4, i4) {
  for (var f5 = 0; f5 < i4.length; ) E(i4[f5++], i4[f5++], i4[f5++]);
  n.__c && n.__c(r4, t4), t4.some(function(r5) {
    try {
      t4 = r5.__h, r5.__h = [], t4.some(function(n3) {
        n3.call(r5);
      });
    } catch (t5) {
      n.__e(t5, r5.__v);
    }
  });
}
function D(t4, r4, i4, f5, u4, o5, e4, l4, c4, a5) {
  var s3, h4, y5, w4, _5, k4, b3, m5, M2 = i4.props || p, $3 = r4.props, x5 = r4.type;
  if ("svg" == x5 ? u4 = "http://www.w3.org/2000/svg" : "math" == x5 ? u4 = "http://www.w3.org/1998/Math/MathML" : u4 || (u4 = "http://www.w3.org/1999/xhtml"), o5) {
    for (s3 = 0; s3 < o5.length; s3++) if ((_5 = o5[s3]) && (x5 ? _5.localName == x5 : 3 == _5.nodeType)) {
      t4 = _5, o5[s3] = null;
      break;
    }
  }
  if (!t4) {
    if (m5 = a5.ownerDocument || document, !x5) return m5.createTextNode($3);
    t4 = m5.createElementNS(u4, x5, $3.is ? $3 : a5), l4 && (n.__m && n.__m(r4, o5), l4 = false), o5 = null;
  }
  if (x5) {
    if (a5 = "template" == x5 && t4.content || t4, o5 = "textarea" == x5 && null != $3.defaultValue ? null : o5 && d.call(a5.childNodes), !l4 && o5) for (M2 = {}, s3 = 0; s3 < t4.attributes.length; s3++) M2[(_5 = t4.attributes[s3]).name] = _5.value;
    for (s3 in M2) _5 = M2[s3], "dangerouslySetInnerHTML" == s3 ? y5 = _5 : "children" == s3 || s3 in $3 || "value" == s3 && "defaultValue" in $3 || "checked" == s3 && "defaultChecked" in $3 || P(t4, s3, null, _5, u4);
    for (s3 in $3) _5 = $3[s3], "children" == s3 ? w4 = _5 : "dangerouslySetInnerHTML" == s3 ? h4 = _5 : "value" == s3 ? k4 = _5 : "checked" == s3 ? b3 = _5 : l4 && "function" != typeof _5 || M2[s3] === _5 || P(t4, s3, _5, M2[s3], u4);
    h4 ? (l4 || y5 && (h4.__html == y5.__html || h4.__html == t4.innerHTML) || (t4.innerHTML = h4.__html), r4.__k = []) : (y5 && (t4.textContent = ""), ("foreignObject" == x5 || "http://www.w3.org/1998/Math/MathML" == u4 && v.test(x5)) && (u4 = "http://www.w3.org/1999/xhtml"), L(a5, w4, r4, i4, f5, u4, o5, e4, o5 ? o5[0] : i4.__k && S(i4, 0), l4, c4), o5 && o5.some(g)), l4 && "textarea" != x5 || (s3 = "value", "progress" == x5 && null == k4 ? t4.removeAttribute(s3) : null == k4 || k4 === t4[s3] && ("progress" != x5 || k4) || P(t4, s3, k4, M2[s3], u4), s3 = "checked", null != b3 && b3 != t4[s3] && P(t4, s3, b3, M2[s3], u4));
  } else M2 === $3 || l4 && t4.data == $3 || (t4.data = $3);
  return t4;
}
function E(t4, r4, i4, f5) {
  try {
    "function" == typeof t4 ? r4 ? r4.__x = t4(r4) || 1 : f5 && (f5 = f5.__c || f5.__e) && (r4 = f5.__x) && (f5.__x = null, "function" == typeof r4 ? r4() : t4(null)) : t4.current = r4;
  } catch (t5) {
    n.__e(t5, i4);
  }
}
function F(t4, r4, i4) {
  var f5, u4, o5, e4;
  if (n.unmount && n.unmount(t4), !(f5 = t4.ref) || f5.current && f5.current != t4.__e || E(f5, null, r4, t4), f5 = t4.__c) {
    if (f5.componentWillUnmount) try {
      f5.componentWillUnmount();
    } catch (t5) {
      n.__e(t5, r4);
    }
    f5.__P = f5.__n = null;
  }
  if (f5 = t4.__k) for (e4 = 0; e4 < f5.length; e4++) f5[e4] && F(f5[e4], r4, "function" != typeof t4.type || i4 && !t4.props.__P);
  i4 || ((f5 = t4.__c) && (f5 = f5.__z) && (u4 = V(f5, o5 = [])) && (f5 == t4.__e && o5.some(g), g(u4), g(f5)), g(t4.__e)), t4.__e = t4.__c = t4.__ = null;
}
function G(n3, t4, r4) {
  return this.constructor(n3, r4);
}
function J(t4, r4) {
  var i4, f5, u4, o5;
  n.__ && n.__(t4, r4), 9 == r4.nodeType && (r4 = r4.documentElement), f5 = (i4 = t4 && 32 & t4.__u) ? null : r4.__k, r4.__k = m($, { children: [t4] }), u4 = [], o5 = [], N(r4, r4.__k, f5 || p, p, r4.namespaceURI, f5 ? null : r4.firstChild ? d.call(r4.childNodes) : null, u4, f5 ? f5.__e : r4.firstChild, i4, o5), B(u4, r4.__k, o5), r4.__k.props.children = null;
}
function Q(n3) {
  function t4(n4) {
    var r4, i4;
    return this.getChildContext || (r4 = /* @__PURE__ */ new Set(), (i4 = {})[t4.__c] = this, this.getChildContext = function() {
      return i4;
    }, this.shouldComponentUpdate = function(n5) {
      this.props.value != n5.value && r4.forEach(function(n6) {
        n6.__g |= 4, C(n6);
      });
    }, this.sub = function(n5) {
      r4.add(n5);
      var t5 = n5.componentWillUnmount;
      n5.componentWillUnmount = function() {
        r4.delete(n5), t5 && t5.call(n5);
      };
    }), n4.children;
  }
  return t4.__c = "__cC" + s++, t4.__ = n3, t4.Provider = (t4.Consumer = function(n4, t5) {
    return n4.children(t5);
  }).contextType = t4, t4;
}
n = { __e: function(n3, t4, r4, i4) {
  for (var f5, o5, e4; t4 = t4.__; ) if ((f5 = t4.__c) && (t4 = f5.__v) && !(1 & f5.__g)) {
    f5.__g |= 4;
    try {
      if ((e4 = (o5 = f5.constructor) && o5.getDerivedStateFromError) && f5.setState(o5.getDerivedStateFromError(n3)), f5.componentDidCatch && (f5.componentDidCatch(n3, i4 || {}), e4 = 1), e4 && 8 & f5.__g) return void (f5.__g |= 2);
    } catch (t5) {
      n3 = t5;
    }
  }
  throw u = 0, n3;
} }, t = 0, r = function(n3) {
  return null != n3 && n3.constructor === h;
}, x.prototype.setState = function(n3, t4) {
  var r4 = this.__s;
  r4 && r4 != this.state || (r4 = this.__s = _({}, this.state)), "function" == typeof n3 && (n3 = n3(_({}, r4), this.props)), n3 && (_(r4, n3), this.__v && (t4 && this.__k.push(t4), C(this)));
}, x.prototype.forceUpdate = function(n3) {
  this.__v && (this.__g |= 4, n3 && this.__h.push(n3), C(this));
}, x.prototype.render = $, i = [], u = 0, o = function(n3, t4) {
  return n3.__v.__b - t4.__v.__b;
}, e = /* @__PURE__ */ Symbol(), l = /(PointerCapture)$|Capture$/i, c = 0, a = {}, s = 0;

// node_modules/preact/hooks/dist/hooks.mjs
var t2;
var r2;
var u2;
var o2 = Object.is;
var i2 = 0;
var f2 = [];
var c2 = [];
var e2 = n;
var a2 = e2.__r;
var v2 = e2.diffed;
var l2 = e2.__c;
var h2 = e2.unmount;
function m2(n3) {
  var u4 = t2++;
  e2.__h && e2.__h(r2, u4, i2 || n3), i2 = 0;
  var o5 = r2.__H || (r2.__H = { __: [], __h: [] });
  return o5.__[u4] || (o5.__[u4] = {});
}
function y2(n3, t4) {
  var u4 = m2(3);
  !e2.__s && C2(u4.__H, t4) && (u4.__P = true, u4.__ = n3, u4.u = t4, r2.__H.__h.push(u4));
}
function d2(n3, t4) {
  var u4 = m2(4);
  !e2.__s && C2(u4.__H, t4) && (u4.__P = false, u4.__ = n3, u4.u = t4, r2.__h.push(u4));
}
function _2(n3) {
  return i2 = 5, A2(function() {
    return { current: n3 };
  }, []);
}
function A2(n3, t4) {
  var r4 = m2(7);
  return C2(r4.__H, t4) && (r4.__ = n3(), r4.__H = t4), r4.__;
}
function T2(n3) {
  var t4 = r2.context[n3.__c], u4 = m2(9);
  return u4.c = n3, t4 ? (null == u4.__ && (u4.__ = true, t4.sub(r2)), t4.props.value) : n3.__;
}
function j2() {
  for (var n3 = m2(11), t4 = r2.__v; !n3.__; ) {
    var u4 = t4.__c || t4, o5 = u4.__m || !t4.__ && (u4.__m = ["P0", 0]);
    o5 && (n3.__ = o5[0] + "-" + o5[1]++), t4 = t4.__;
  }
  return n3.__;
}
function x2(n3) {
  for (var t4, r4 = [], u4 = function() {
    try {
      z2(t4);
    } catch (u5) {
      n3 ? e2.__e(u5, { __: (t4 = t4.__P) && t4.__v }) : (t4.__c = function() {
        throw u5;
      }, r4.push(t4));
    }
  }; t4 = c2.shift(); ) u4();
  c2 = r4;
}
function O2() {
  var n3;
  do {
    for (x2(1); n3 = f2.shift(); ) {
      var t4 = n3.__H;
      if (n3.__P && t4) try {
        t4.__h.some(z2), t4.__h.some(B2), t4.__h = [];
      } catch (r4) {
        t4.__h = [], e2.__e(r4, n3.__v);
      }
    }
  } while (c2.length);
}
e2.__k = x2, e2.__r = function(n3) {
  a2 && a2(n3);
  var u4 = n3.__c, o5 = u4.__H;
  o5 && (r2 == u4 ? u4.__h = [] : (o5.__h.some(z2), o5.__h.some(B2)), o5.__h = [], o5.__.some(function(n4) {
    n4.__N && (n4.__ = n4.__N), n4.u = n4.__N = void 0;
  })), r2 = u4, t2 = 0;
}, e2.diffed = function(n3) {
  v2 && v2(n3);
  var t4 = n3.__c;
  t4 && t4.__H && (t4.__H.__h.length && k2(f2.push(t4)), t4.__H.__.some(function(n4) {
    n4.u && (n4.__H = n4.u);
  })), r2 = null;
}, e2.__c = function(n3, t4) {
  t4.some(function(n4) {
    try {
      n4.__h.some(z2), n4.__h = n4.__h.filter(function(n5) {
        return !n5.__ || B2(n5);
      });
    } catch (t5) {
      n4.__h = [function() {
        throw t5;
      }];
    }
  }), l2 && l2(n3, t4);
}, e2.unmount = function(n3) {
  h2 && h2(n3);
  var t4, r4, u4 = n3.__c;
  u4 && u4.__H && (u4.__H.__.some(function(u5) {
    try {
      if (u5.__P && u5.__c) {
        if (void 0 === r4) {
          for (r4 = n3.__; r4 && (!r4.__c || !r4.__c.__P); ) r4 = r4.__;
          r4 = r4 && r4.__c;
        }
        u5.__P = r4, k2(c2.push(u5));
      } else z2(u5);
    } catch (n4) {
      t4 = n4;
    }
  }), u4.__H = void 0, t4 && e2.__e(t4, u4.__v));
};
var P2 = "function" == typeof requestAnimationFrame;
function g2(n3) {
  var t4 = function() {
    clearTimeout(r4), P2 && cancelAnimationFrame(u4), setTimeout(n3);
  }, r4 = setTimeout(t4, 35), u4 = P2 && requestAnimationFrame(t4);
}
function k2(n3) {
  1 != n3 && u2 == e2.requestAnimationFrame || ((u2 = e2.requestAnimationFrame) || g2)(O2);
}
function z2(n3) {
  var t4 = n3.__c;
  "function" == typeof t4 && (n3.__c = void 0, t4());
}
function B2(n3) {
  n3.__c = n3.__();
}
function C2(n3, t4) {
  return !n3 || n3.length != t4.length || t4.some(function(t5, r4) {
    return !o2(t5, n3[r4]);
  });
}

// node_modules/@preact/signals-core/dist/signals-core.module.js
var i3 = /* @__PURE__ */ Symbol.for("preact-signals");
function t3() {
  if (!(e3 > 1)) {
    var i4, t4 = false;
    !(function() {
      var i5 = c3;
      c3 = void 0;
      while (void 0 !== i5) {
        var t5 = i5.S;
        if (t5.v === i5.v) {
          for (var n4 = t5.t; void 0 !== n4; n4 = n4.x) if (n4.i === i5.i) n4.i = t5.i;
        }
        i5 = i5.o;
      }
    })();
    while (void 0 !== v3) {
      var n3 = v3;
      v3 = void 0;
      h3++;
      while (void 0 !== n3) {
        var r4 = n3.u;
        n3.u = void 0;
        n3.f &= -3;
        if (!(8 & n3.f) && w2(n3)) try {
          n3.c();
        } catch (n4) {
          if (!t4) {
            i4 = n4;
            t4 = true;
          }
        }
        n3 = r4;
      }
    }
    h3 = 0;
    e3--;
    if (t4) throw i4;
  } else e3--;
}
function n2(i4) {
  if (e3 > 0) return i4();
  u3 = ++s2;
  e3++;
  try {
    return i4();
  } finally {
    t3();
  }
}
var r3;
var o3 = void 0;
function f3(i4) {
  var t4 = o3, n3 = r3;
  o3 = void 0;
  r3 = void 0;
  try {
    return i4();
  } finally {
    o3 = t4;
    r3 = n3;
  }
}
var v3 = void 0;
var e3 = 0;
var h3 = 0;
var s2 = 0;
var u3 = 0;
var c3 = void 0;
var a3 = 0;
function d3(i4) {
  if (void 0 !== o3) {
    var t4 = i4.n;
    if (void 0 === t4 || t4.t !== o3) {
      t4 = { i: 0, S: i4, p: o3.s, n: void 0, t: o3, e: void 0, x: void 0, r: t4 };
      if (void 0 !== o3.s) o3.s.n = t4;
      o3.s = t4;
      i4.n = t4;
      if (32 & o3.f) i4.S(t4);
      return t4;
    } else if (-1 === t4.i) {
      t4.i = 0;
      if (void 0 !== t4.n) {
        t4.n.p = t4.p;
        if (void 0 !== t4.p) t4.p.n = t4.n;
        t4.p = o3.s;
        t4.n = void 0;
        o3.s.n = t4;
        o3.s = t4;
      }
      return t4;
    }
  }
}
function l3(i4, t4) {
  this.v = i4;
  this.i = 0;
  this.n = void 0;
  this.t = void 0;
  this.l = 0;
  this.W = null == t4 ? void 0 : t4.watched;
  this.Z = null == t4 ? void 0 : t4.unwatched;
  this.name = null == t4 ? void 0 : t4.name;
}
l3.prototype.brand = i3;
l3.prototype.h = function() {
  return true;
};
l3.prototype.S = function(i4) {
  var t4 = this, n3 = this.t;
  if (n3 !== i4 && void 0 === i4.e) {
    i4.x = n3;
    this.t = i4;
    if (void 0 !== n3) n3.e = i4;
    else f3(function() {
      var i5;
      null == (i5 = t4.W) || i5.call(t4);
    });
  }
};
l3.prototype.U = function(i4) {
  var t4 = this;
  if (void 0 !== this.t) {
    var n3 = i4.e, r4 = i4.x;
    if (void 0 !== n3) {
      n3.x = r4;
      i4.e = void 0;
    }
    if (void 0 !== r4) {
      r4.e = n3;
      i4.x = void 0;
    }
    if (i4 === this.t) {
      this.t = r4;
      if (void 0 === r4) f3(function() {
        var i5;
        null == (i5 = t4.Z) || i5.call(t4);
      });
    }
  }
};
l3.prototype.subscribe = function(i4) {
  var t4 = this;
  return x3(function() {
    var n3 = t4.value;
    f3(function() {
      return i4(n3);
    });
  }, { name: "sub" });
};
l3.prototype.valueOf = function() {
  return this.value;
};
l3.prototype.toString = function() {
  return this.value + "";
};
l3.prototype.toJSON = function() {
  return this.value;
};
l3.prototype.peek = function() {
  var i4 = this;
  return f3(function() {
    return i4.value;
  });
};
Object.defineProperty(l3.prototype, "value", { get: function() {
  var i4 = d3(this);
  if (void 0 !== i4) i4.i = this.i;
  return this.v;
}, set: function(i4) {
  if (i4 !== this.v) {
    if (h3 > 100) throw new Error("Cycle detected");
    !(function(i5) {
      if (0 !== e3 && 0 === h3) {
        if (i5.l !== u3) {
          i5.l = u3;
          c3 = { S: i5, v: i5.v, i: i5.i, o: c3 };
        }
      }
    })(this);
    this.v = i4;
    this.i++;
    a3++;
    e3++;
    try {
      for (var n3 = this.t; void 0 !== n3; n3 = n3.x) n3.t.N();
    } finally {
      t3();
    }
  }
} });
function y3(i4, t4) {
  return new l3(i4, t4);
}
function w2(i4) {
  for (var t4 = i4.s; void 0 !== t4; t4 = t4.n) if (t4.S.i !== t4.i || !t4.S.h() || t4.S.i !== t4.i) return true;
  return false;
}
function b(i4) {
  for (var t4 = i4.s; void 0 !== t4; t4 = t4.n) {
    var n3 = t4.S.n;
    if (void 0 !== n3) t4.r = n3;
    t4.S.n = t4;
    t4.i = -1;
    if (void 0 === t4.n) {
      i4.s = t4;
      break;
    }
  }
}
function _3(i4) {
  var t4 = i4.s, n3 = void 0;
  while (void 0 !== t4) {
    var r4 = t4.p;
    if (-1 === t4.i) {
      t4.S.U(t4);
      if (void 0 !== r4) r4.n = t4.n;
      if (void 0 !== t4.n) t4.n.p = r4;
    } else n3 = t4;
    t4.S.n = t4.r;
    if (void 0 !== t4.r) t4.r = void 0;
    t4 = r4;
  }
  i4.s = n3;
}
function j3(i4, t4) {
  l3.call(this, void 0, t4);
  this.x = i4;
  this.s = void 0;
  this.g = a3 - 1;
  this.f = 4;
}
j3.prototype = new l3();
j3.prototype.h = function() {
  this.f &= -3;
  if (1 & this.f) return false;
  if (32 == (36 & this.f)) return true;
  this.f &= -5;
  if (this.g === a3) return true;
  this.g = a3;
  this.f |= 1;
  if (this.i > 0 && !w2(this)) {
    this.f &= -2;
    return true;
  }
  var i4 = o3;
  try {
    b(this);
    o3 = this;
    var t4 = this.x();
    if (16 & this.f || this.v !== t4 || 0 === this.i) {
      this.v = t4;
      this.f &= -17;
      this.i++;
    }
  } catch (i5) {
    this.v = i5;
    this.f |= 16;
    this.i++;
  }
  o3 = i4;
  _3(this);
  this.f &= -2;
  return true;
};
j3.prototype.S = function(i4) {
  if (void 0 === this.t) {
    this.f |= 36;
    for (var t4 = this.s; void 0 !== t4; t4 = t4.n) t4.S.S(t4);
  }
  l3.prototype.S.call(this, i4);
};
j3.prototype.U = function(i4) {
  if (void 0 !== this.t) {
    l3.prototype.U.call(this, i4);
    if (void 0 === this.t) {
      this.f &= -33;
      for (var t4 = this.s; void 0 !== t4; t4 = t4.n) t4.S.U(t4);
    }
  }
};
j3.prototype.N = function() {
  if (!(2 & this.f)) {
    this.f |= 6;
    for (var i4 = this.t; void 0 !== i4; i4 = i4.x) i4.t.N();
  }
};
Object.defineProperty(j3.prototype, "value", { get: function() {
  if (1 & this.f) throw new Error("Cycle detected");
  var i4 = d3(this);
  this.h();
  if (void 0 !== i4) i4.i = this.i;
  if (16 & this.f) throw this.v;
  return this.v;
} });
function p2(i4, t4) {
  return new j3(i4, t4);
}
function O3(i4) {
  var n3 = i4.j;
  i4.j = void 0;
  if ("function" == typeof n3) {
    e3++;
    var r4 = o3;
    o3 = void 0;
    try {
      n3();
    } catch (t4) {
      i4.x = void 0;
      i4.f &= -2;
      i4.f |= 8;
      m3(i4);
      throw t4;
    } finally {
      o3 = r4;
      t3();
    }
  }
}
function m3(i4) {
  for (var t4 = i4.s; void 0 !== t4; t4 = t4.n) t4.S.U(t4);
  i4.s = void 0;
  O3(i4);
}
function g3(i4) {
  if (o3 !== this) throw new Error("Out-of-order effect");
  _3(this);
  o3 = i4;
  this.f &= -2;
  try {
    if (8 & this.f) m3(this);
  } finally {
    t3();
  }
}
function S2(i4, t4) {
  this.x = i4;
  this.j = void 0;
  this.s = void 0;
  this.u = void 0;
  this.f = 32;
  this.name = null == t4 ? void 0 : t4.name;
  if (r3) r3.push(this);
}
S2.prototype.c = function() {
  var i4 = this.S();
  try {
    if (8 & this.f) return;
    if (void 0 === this.x) return;
    var t4 = this.x();
    if ("function" == typeof t4) this.j = t4;
  } finally {
    i4();
  }
};
S2.prototype.S = function() {
  if (1 & this.f) throw new Error("Cycle detected");
  this.f |= 1;
  this.f &= -9;
  O3(this);
  b(this);
  e3++;
  var i4 = o3;
  o3 = this;
  return g3.bind(this, i4);
};
S2.prototype.N = function() {
  if (!(2 & this.f)) {
    this.f |= 2;
    this.u = v3;
    v3 = this;
  }
};
S2.prototype.d = function() {
  this.x = void 0;
  this.f |= 8;
  if (!(1 & this.f)) m3(this);
};
S2.prototype.dispose = function() {
  this.d();
};
function x3(i4, t4) {
  var n3 = new S2(i4, t4);
  try {
    n3.c();
  } catch (i5) {
    n3.d();
    throw i5;
  }
  var r4 = n3.d.bind(n3);
  r4[Symbol.dispose] = r4;
  return r4;
}

// node_modules/@preact/signals/dist/signals.module.js
var m4;
var y4;
var _4;
var b2 = "undefined" != typeof window && !!window.__PREACT_SIGNALS_DEVTOOLS__;
var g4 = [];
var w3 = [];
x3(function() {
  m4 = this.N;
})();
function k3(n3, i4) {
  n[n3] = i4.bind(null, n[n3] || function() {
  });
}
function A3(n3) {
  if (_4) {
    var i4 = _4;
    _4 = void 0;
    i4();
  }
  _4 = n3 && n3.S();
}
function q2(n3) {
  var i4 = this, r4 = n3.data, t4 = useSignal(r4);
  t4.name = "ReactiveDom";
  t4.value = r4;
  var e4 = A2(function() {
    var n4 = i4, r5 = i4.__v;
    while (r5 = r5.__) if (r5.__c) {
      r5.__c.__$f |= 4;
      break;
    }
    var f5 = p2(function() {
      var n5 = t4.value.value;
      return 0 === n5 ? 0 : true === n5 ? "" : n5 || "";
    }), e5 = p2(function() {
      return !Array.isArray(f5.value) && !r(f5.value);
    }), u5 = x3(function() {
      this.N = C3;
      if (e5.value) {
        var i5 = f5.value;
        if (n4.__v && n4.__v.__e && 3 === n4.__v.__e.nodeType) n4.__v.__e.data = i5;
      }
    }), a6 = i4.__$u.d;
    i4.__$u.d = function() {
      u5();
      a6.call(this);
    };
    return [e5, f5];
  }, []), u4 = e4[0], a5 = e4[1];
  return u4.value ? a5.peek() : a5.value;
}
q2.displayName = "ReactiveTextNode";
Object.defineProperties(l3.prototype, { constructor: { configurable: true, value: k($, null).constructor }, type: { configurable: true, value: q2 }, props: { configurable: true, get: function() {
  var n3 = this;
  return { data: { get value() {
    return n3.value;
  } } };
} }, __b: { configurable: true, value: 1 } });
k3("__b", function(n3, i4) {
  A3();
  y4 = void 0;
  if ("string" == typeof i4.type) {
    var r4, t4 = i4.props;
    for (var o5 in t4) if ("children" !== o5) {
      var f5 = t4[o5];
      if (f5 instanceof l3) {
        if (!r4) i4.__np = r4 = {};
        r4[o5] = f5;
        t4[o5] = f5.peek();
      }
    }
  }
  n3(i4);
});
k3("__r", function(n3, r4) {
  n3(r4);
  if (r4.type !== $) {
    A3();
    var t4, o5 = r4.__c;
    if (o5) {
      o5.__$f &= -2;
      if (void 0 === (t4 = o5.__$u)) o5.__$u = t4 = (function(n4, i4) {
        var r5;
        x3(function() {
          r5 = this;
        }, { name: i4 });
        r5.c = n4;
        return r5;
      })(/* @__PURE__ */ (function(n4) {
        return function() {
          var i4;
          if (b2) null == (i4 = this.y) || i4.call(this);
          n4.__$f |= 1;
          n4.setState({});
        };
      })(o5), "function" == typeof r4.type ? r4.type.displayName || r4.type.name : "");
    }
    y4 = o5;
    A3(t4);
  }
});
k3("__e", function(n3, i4, r4, t4) {
  A3();
  y4 = void 0;
  n3(i4, r4, t4);
});
k3("diffed", function(n3, i4) {
  A3();
  y4 = void 0;
  var r4;
  if ("string" == typeof i4.type && (r4 = i4.__e)) {
    var t4 = i4.__np, o5 = i4.props, f5 = r4.U;
    if (f5) for (var e4 in f5) {
      var u4 = f5[e4];
      if (!(void 0 === u4 || t4 && e4 in t4)) {
        u4.d();
        f5[e4] = void 0;
      }
    }
    if (t4) {
      if (!f5) {
        f5 = {};
        r4.U = f5;
      }
      for (var a5 in t4) {
        var c4 = f5[a5], v4 = t4[a5];
        if (void 0 === c4) {
          c4 = S3(r4, a5, v4, o5);
          f5[a5] = c4;
        } else c4.o(v4, o5);
      }
    }
  }
  n3(i4);
});
function S3(n3, i4, r4, t4) {
  var o5 = i4 in n3 && void 0 === n3.ownerSVGElement, f5 = y3(r4);
  return { o: function(n4, i5) {
    f5.value = n4;
    t4 = i5;
  }, d: x3(function() {
    this.N = C3;
    var r5 = f5.value.value;
    if (t4[i4] !== r5) {
      t4[i4] = r5;
      if (o5) n3[i4] = r5;
      else if (null != r5 && (false !== r5 || "-" === i4[4])) n3.setAttribute(i4, r5);
      else n3.removeAttribute(i4);
    }
  }) };
}
k3("unmount", function(n3, i4) {
  if ("string" == typeof i4.type) {
    var r4 = i4.__e;
    if (r4) {
      var t4 = r4.U;
      if (t4) {
        r4.U = void 0;
        for (var o5 in t4) {
          var f5 = t4[o5];
          if (f5) f5.d();
        }
      }
    }
    var e4 = i4.__np;
    if (e4) {
      var u4 = i4.props;
      for (var a5 in e4) u4[a5] = e4[a5];
    }
    i4.__np = void 0;
  } else {
    var c4 = i4.__c;
    if (c4) {
      c4.__$f |= 8;
      var v4 = c4.__$u;
      if (v4) {
        c4.__$u = void 0;
        v4.d();
      }
      var s3 = c4.__$m;
      if (s3) {
        c4.__$m = void 0;
        var l4;
        while (l4 = s3.pop()) if (l4[Symbol.dispose]) l4[Symbol.dispose]();
      }
    }
  }
  n3(i4);
});
k3("__k", function(n3) {
  return f3(n3);
});
k3("__h", function(n3, i4, r4, t4) {
  if (t4 < 3) i4.__$f |= 2;
  n3(i4, r4, t4);
});
x.prototype.shouldComponentUpdate = function(n3, i4) {
  if (this.__R) return true;
  var r4 = this.__$u, t4 = r4 && void 0 !== r4.s;
  for (var o5 in i4) return true;
  if (this.__f || "boolean" == typeof this.u && true === this.u) {
    var f5 = 2 & this.__$f;
    if (!(t4 || f5 || 4 & this.__$f)) return true;
    if (1 & this.__$f) return true;
  } else {
    if (!(t4 || 4 & this.__$f)) return true;
    if (3 & this.__$f) return true;
  }
  for (var e4 in n3) if ("__source" !== e4 && n3[e4] !== this.props[e4]) return true;
  for (var u4 in this.props) if (!(u4 in n3)) return true;
  return false;
};
function useSignal(n3, i4) {
  return A2(function() {
    return y3(n3, i4);
  }, []);
}
var x4 = "undefined" == typeof requestAnimationFrame ? setTimeout : function(n3) {
  var i4 = function() {
    clearTimeout(r4);
    cancelAnimationFrame(t4);
    n3();
  }, r4 = setTimeout(i4, 35), t4 = requestAnimationFrame(i4);
};
var F2 = function(n3) {
  queueMicrotask(function() {
    queueMicrotask(n3);
  });
};
function M() {
  n2(function() {
    var n3;
    while (n3 = g4.shift()) m4.call(n3);
  });
}
function R() {
  if (1 === g4.push(this)) (n.requestAnimationFrame || x4)(M);
}
function j4() {
  n2(function() {
    var n3;
    while (n3 = w3.shift()) m4.call(n3);
  });
}
function C3() {
  if (1 === w3.push(this)) (n.requestAnimationFrame || F2)(j4);
}
function useSignalEffect(n3, i4) {
  var r4 = _2(n3);
  r4.current = n3;
  var t4 = y4;
  y2(function() {
    return x3(function() {
      this.N = R;
      if (!(t4 && 8 & t4.__$f)) return r4.current();
    }, i4);
  }, []);
}

// node_modules/openapi-fetch/dist/index.mjs
var PATH_PARAM_RE = /\{[^{}]+\}/g;
var supportsRequestInitExt = () => {
  return typeof process === "object" && Number.parseInt(process?.versions?.node?.substring(0, 2)) >= 18 && process.versions.undici;
};
function randomID() {
  return Math.random().toString(36).slice(2, 11);
}
function createClient(clientOptions) {
  let {
    baseUrl = "",
    Request: CustomRequest = globalThis.Request,
    fetch: baseFetch = globalThis.fetch,
    querySerializer: globalQuerySerializer,
    bodySerializer: globalBodySerializer,
    pathSerializer: globalPathSerializer,
    headers: baseHeaders,
    requestInitExt = void 0,
    ...baseOptions
  } = { ...clientOptions };
  requestInitExt = supportsRequestInitExt() ? requestInitExt : void 0;
  baseUrl = removeTrailingSlash(baseUrl);
  const globalMiddlewares = [];
  async function coreFetch(schemaPath, fetchOptions) {
    const {
      baseUrl: localBaseUrl,
      fetch = baseFetch,
      Request = CustomRequest,
      headers,
      params = {},
      parseAs = "json",
      querySerializer: requestQuerySerializer,
      bodySerializer = globalBodySerializer ?? defaultBodySerializer,
      pathSerializer: requestPathSerializer,
      body,
      middleware: requestMiddlewares = [],
      ...init
    } = fetchOptions || {};
    let finalBaseUrl = baseUrl;
    if (localBaseUrl) {
      finalBaseUrl = removeTrailingSlash(localBaseUrl) ?? baseUrl;
    }
    let querySerializer = typeof globalQuerySerializer === "function" ? globalQuerySerializer : createQuerySerializer(globalQuerySerializer);
    if (requestQuerySerializer) {
      querySerializer = typeof requestQuerySerializer === "function" ? requestQuerySerializer : createQuerySerializer({
        ...typeof globalQuerySerializer === "object" ? globalQuerySerializer : {},
        ...requestQuerySerializer
      });
    }
    const pathSerializer = requestPathSerializer || globalPathSerializer || defaultPathSerializer;
    const serializedBody = body === void 0 ? void 0 : bodySerializer(
      body,
      // Note: we declare mergeHeaders() both here and below because it’s a bit of a chicken-or-egg situation:
      // bodySerializer() needs all headers so we aren’t dropping ones set by the user, however,
      // the result of this ALSO sets the lowest-priority content-type header. So we re-merge below,
      // setting the content-type at the very beginning to be overwritten.
      // Lastly, based on the way headers work, it’s not a simple “present-or-not” check becauase null intentionally un-sets headers.
      mergeHeaders(baseHeaders, headers, params.header)
    );
    const finalHeaders = mergeHeaders(
      // with no body, we should not to set Content-Type
      serializedBody === void 0 || // if serialized body is FormData; browser will correctly set Content-Type & boundary expression
      serializedBody instanceof FormData ? {} : {
        "Content-Type": "application/json"
      },
      baseHeaders,
      headers,
      params.header
    );
    const finalMiddlewares = [...globalMiddlewares, ...requestMiddlewares];
    const requestInit = {
      redirect: "follow",
      ...baseOptions,
      ...init,
      body: serializedBody,
      headers: finalHeaders
    };
    let id;
    let options;
    let request = new Request(
      createFinalURL(schemaPath, { baseUrl: finalBaseUrl, params, querySerializer, pathSerializer }),
      requestInit
    );
    let response;
    for (const key in init) {
      if (!(key in request)) {
        request[key] = init[key];
      }
    }
    if (finalMiddlewares.length) {
      id = randomID();
      options = Object.freeze({
        baseUrl: finalBaseUrl,
        fetch,
        parseAs,
        querySerializer,
        bodySerializer,
        pathSerializer
      });
      for (const m5 of finalMiddlewares) {
        if (m5 && typeof m5 === "object" && typeof m5.onRequest === "function") {
          const result = await m5.onRequest({
            request,
            schemaPath,
            params,
            options,
            id
          });
          if (result) {
            if (result instanceof Request) {
              request = result;
            } else if (result instanceof Response) {
              response = result;
              break;
            } else {
              throw new Error("onRequest: must return new Request() or Response() when modifying the request");
            }
          }
        }
      }
    }
    if (!response) {
      try {
        response = await fetch(request, requestInitExt);
      } catch (error22) {
        let errorAfterMiddleware = error22;
        if (finalMiddlewares.length) {
          for (let i4 = finalMiddlewares.length - 1; i4 >= 0; i4--) {
            const m5 = finalMiddlewares[i4];
            if (m5 && typeof m5 === "object" && typeof m5.onError === "function") {
              const result = await m5.onError({
                request,
                error: errorAfterMiddleware,
                schemaPath,
                params,
                options,
                id
              });
              if (result) {
                if (result instanceof Response) {
                  errorAfterMiddleware = void 0;
                  response = result;
                  break;
                }
                if (result instanceof Error) {
                  errorAfterMiddleware = result;
                  continue;
                }
                throw new Error("onError: must return new Response() or instance of Error");
              }
            }
          }
        }
        if (errorAfterMiddleware) {
          throw errorAfterMiddleware;
        }
      }
      if (finalMiddlewares.length) {
        for (let i4 = finalMiddlewares.length - 1; i4 >= 0; i4--) {
          const m5 = finalMiddlewares[i4];
          if (m5 && typeof m5 === "object" && typeof m5.onResponse === "function") {
            const result = await m5.onResponse({
              request,
              response,
              schemaPath,
              params,
              options,
              id
            });
            if (result) {
              if (!(result instanceof Response)) {
                throw new Error("onResponse: must return new Response() when modifying the response");
              }
              response = result;
            }
          }
        }
      }
    }
    const contentLength = response.headers.get("Content-Length");
    if (response.status === 204 || request.method === "HEAD" || contentLength === "0" && !response.headers.get("Transfer-Encoding")?.includes("chunked")) {
      return response.ok ? { data: void 0, response } : { error: void 0, response };
    }
    if (response.ok) {
      const getResponseData = async () => {
        if (parseAs === "stream") {
          return response.body;
        }
        if (parseAs === "json" && !contentLength) {
          const raw = await response.text();
          return raw ? JSON.parse(raw) : void 0;
        }
        return await response[parseAs]();
      };
      return { data: await getResponseData(), response };
    }
    let error2 = await response.text();
    try {
      error2 = JSON.parse(error2);
    } catch {
    }
    return { error: error2, response };
  }
  return {
    request(method, url, init) {
      return coreFetch(url, { ...init, method: method.toUpperCase() });
    },
    /** Call a GET endpoint */
    GET(url, init) {
      return coreFetch(url, { ...init, method: "GET" });
    },
    /** Call a PUT endpoint */
    PUT(url, init) {
      return coreFetch(url, { ...init, method: "PUT" });
    },
    /** Call a POST endpoint */
    POST(url, init) {
      return coreFetch(url, { ...init, method: "POST" });
    },
    /** Call a DELETE endpoint */
    DELETE(url, init) {
      return coreFetch(url, { ...init, method: "DELETE" });
    },
    /** Call a OPTIONS endpoint */
    OPTIONS(url, init) {
      return coreFetch(url, { ...init, method: "OPTIONS" });
    },
    /** Call a HEAD endpoint */
    HEAD(url, init) {
      return coreFetch(url, { ...init, method: "HEAD" });
    },
    /** Call a PATCH endpoint */
    PATCH(url, init) {
      return coreFetch(url, { ...init, method: "PATCH" });
    },
    /** Call a TRACE endpoint */
    TRACE(url, init) {
      return coreFetch(url, { ...init, method: "TRACE" });
    },
    /** Register middleware */
    use(...middleware) {
      for (const m5 of middleware) {
        if (!m5) {
          continue;
        }
        if (typeof m5 !== "object" || !("onRequest" in m5 || "onResponse" in m5 || "onError" in m5)) {
          throw new Error("Middleware must be an object with one of `onRequest()`, `onResponse() or `onError()`");
        }
        globalMiddlewares.push(m5);
      }
    },
    /** Unregister middleware */
    eject(...middleware) {
      for (const m5 of middleware) {
        const i4 = globalMiddlewares.indexOf(m5);
        if (i4 !== -1) {
          globalMiddlewares.splice(i4, 1);
        }
      }
    }
  };
}
function serializePrimitiveParam(name, value, options) {
  if (value === void 0 || value === null) {
    return "";
  }
  if (typeof value === "object") {
    throw new Error(
      "Deeply-nested arrays/objects aren\u2019t supported. Provide your own `querySerializer()` to handle these."
    );
  }
  return `${name}=${options?.allowReserved === true ? value : encodeURIComponent(value)}`;
}
function serializeObjectParam(name, value, options) {
  if (!value || typeof value !== "object") {
    return "";
  }
  const values = [];
  const joiner = {
    simple: ",",
    label: ".",
    matrix: ";"
  }[options.style] || "&";
  if (options.style !== "deepObject" && options.explode === false) {
    for (const k4 in value) {
      values.push(k4, options.allowReserved === true ? value[k4] : encodeURIComponent(value[k4]));
    }
    const final2 = values.join(",");
    switch (options.style) {
      case "form": {
        return `${name}=${final2}`;
      }
      case "label": {
        return `.${final2}`;
      }
      case "matrix": {
        return `;${name}=${final2}`;
      }
      default: {
        return final2;
      }
    }
  }
  for (const k4 in value) {
    const finalName = options.style === "deepObject" ? `${name}[${k4}]` : k4;
    values.push(serializePrimitiveParam(finalName, value[k4], options));
  }
  const final = values.join(joiner);
  return options.style === "label" || options.style === "matrix" ? `${joiner}${final}` : final;
}
function serializeArrayParam(name, value, options) {
  if (!Array.isArray(value)) {
    return "";
  }
  if (options.explode === false) {
    const joiner2 = { form: ",", spaceDelimited: "%20", pipeDelimited: "|" }[options.style] || ",";
    const final = (options.allowReserved === true ? value : value.map((v4) => encodeURIComponent(v4))).join(joiner2);
    switch (options.style) {
      case "simple": {
        return final;
      }
      case "label": {
        return `.${final}`;
      }
      case "matrix": {
        return `;${name}=${final}`;
      }
      // case "spaceDelimited":
      // case "pipeDelimited":
      default: {
        return `${name}=${final}`;
      }
    }
  }
  const joiner = { simple: ",", label: ".", matrix: ";" }[options.style] || "&";
  const values = [];
  for (const v4 of value) {
    if (options.style === "simple" || options.style === "label") {
      values.push(options.allowReserved === true ? v4 : encodeURIComponent(v4));
    } else {
      values.push(serializePrimitiveParam(name, v4, options));
    }
  }
  return options.style === "label" || options.style === "matrix" ? `${joiner}${values.join(joiner)}` : values.join(joiner);
}
function createQuerySerializer(options) {
  return function querySerializer(queryParams) {
    const search = [];
    if (queryParams && typeof queryParams === "object") {
      for (const name in queryParams) {
        const value = queryParams[name];
        if (value === void 0 || value === null) {
          continue;
        }
        if (Array.isArray(value)) {
          if (value.length === 0) {
            continue;
          }
          search.push(
            serializeArrayParam(name, value, {
              style: "form",
              explode: true,
              ...options?.array,
              allowReserved: options?.allowReserved || false
            })
          );
          continue;
        }
        if (typeof value === "object") {
          search.push(
            serializeObjectParam(name, value, {
              style: "deepObject",
              explode: true,
              ...options?.object,
              allowReserved: options?.allowReserved || false
            })
          );
          continue;
        }
        search.push(serializePrimitiveParam(name, value, options));
      }
    }
    return search.join("&");
  };
}
function defaultPathSerializer(pathname, pathParams) {
  let nextURL = pathname;
  for (const match of pathname.match(PATH_PARAM_RE) ?? []) {
    let name = match.substring(1, match.length - 1);
    let explode = false;
    let style = "simple";
    if (name.endsWith("*")) {
      explode = true;
      name = name.substring(0, name.length - 1);
    }
    if (name.startsWith(".")) {
      style = "label";
      name = name.substring(1);
    } else if (name.startsWith(";")) {
      style = "matrix";
      name = name.substring(1);
    }
    if (!pathParams || pathParams[name] === void 0 || pathParams[name] === null) {
      continue;
    }
    const value = pathParams[name];
    if (Array.isArray(value)) {
      nextURL = nextURL.replace(match, serializeArrayParam(name, value, { style, explode }));
      continue;
    }
    if (typeof value === "object") {
      nextURL = nextURL.replace(match, serializeObjectParam(name, value, { style, explode }));
      continue;
    }
    if (style === "matrix") {
      nextURL = nextURL.replace(match, `;${serializePrimitiveParam(name, value)}`);
      continue;
    }
    nextURL = nextURL.replace(match, style === "label" ? `.${encodeURIComponent(value)}` : encodeURIComponent(value));
  }
  return nextURL;
}
function defaultBodySerializer(body, headers) {
  if (body instanceof FormData) {
    return body;
  }
  if (headers) {
    const contentType = headers.get instanceof Function ? headers.get("Content-Type") ?? headers.get("content-type") : headers["Content-Type"] ?? headers["content-type"];
    if (contentType === "application/x-www-form-urlencoded") {
      return new URLSearchParams(body).toString();
    }
  }
  return JSON.stringify(body);
}
function createFinalURL(pathname, options) {
  let finalURL = `${options.baseUrl}${pathname}`;
  if (options.params?.path) {
    finalURL = options.pathSerializer(finalURL, options.params.path);
  }
  let search = options.querySerializer(options.params.query ?? {});
  if (search.startsWith("?")) {
    search = search.substring(1);
  }
  if (search) {
    finalURL += `?${search}`;
  }
  return finalURL;
}
function mergeHeaders(...allHeaders) {
  const finalHeaders = new Headers();
  for (const h4 of allHeaders) {
    if (!h4 || typeof h4 !== "object") {
      continue;
    }
    const iterator = h4 instanceof Headers ? h4.entries() : Object.entries(h4);
    for (const [k4, v4] of iterator) {
      if (v4 === null) {
        finalHeaders.delete(k4);
      } else if (Array.isArray(v4)) {
        for (const v22 of v4) {
          finalHeaders.append(k4, v22);
        }
      } else if (v4 !== void 0) {
        finalHeaders.set(k4, v4);
      }
    }
  }
  return finalHeaders;
}
function removeTrailingSlash(url) {
  if (url.endsWith("/")) {
    return url.substring(0, url.length - 1);
  }
  return url;
}

// src/api/client.ts
var SECRET = "session";
var isSignedOut = y3(false);
var Refusal = class _Refusal extends Error {
  constructor(code3, message, hint) {
    super(message);
    this.code = code3;
    this.hint = hint;
  }
  code;
  hint;
  static from(cause) {
    return cause instanceof _Refusal ? cause : new _Refusal("internal", String(cause), "Reload the page.");
  }
};
var api = createClient();
api.use({
  onRequest({ request }) {
    request.headers.set("Aboard-Browser", localStorage.getItem(SECRET) ?? "");
  }
});
async function answer(request) {
  const { data, error: error2 } = await request.catch(() => ({ data: void 0, error: void 0 }));
  if (data !== void 0) return data;
  if (!error2?.error) throw new Refusal("server_unreachable", "The server did not answer.", "Try again once it is back.");
  const { code: code3, message, hint } = error2.error;
  if (code3 === "unauthorized") isSignedOut.value = true;
  throw new Refusal(code3, message, hint);
}
function once(attempt2, request) {
  let hash = 0;
  for (const character of JSON.stringify(request)) hash = Math.imul(hash, 31) + (character.codePointAt(0) ?? 0) | 0;
  return { "Idempotency-Key": `${attempt2}:${hash}` };
}

// src/api/session.ts
async function signInWithKey(key) {
  const headers = { Authorization: `Bearer ${key}` };
  const { secret } = await answer(api.POST("/v1/browser/session", { body: {}, headers }));
  localStorage.setItem(SECRET, secret);
}
async function signInWithLink(code3) {
  if (localStorage.getItem(SECRET) && (await api.GET("/v1/me")).data) {
    await api.POST("/v1/browser/session", { body: { code: code3 }, credentials: "omit" });
    return;
  }
  const { secret } = await answer(api.POST("/v1/browser/session", { body: { code: code3 } }));
  localStorage.setItem(SECRET, secret);
}
async function signOut() {
  await answer(api.DELETE("/v1/browser/session"));
  localStorage.clear();
  location.replace("/");
}

// node_modules/eventsource-parser/dist/index.js
var ParseError = class extends Error {
  constructor(message, options) {
    super(message), this.name = "ParseError", this.type = options.type, this.field = options.field, this.value = options.value, this.line = options.line;
  }
};
var LF = 10;
var CR = 13;
var SPACE = 32;
function noop(_arg) {
}
function createParser(config2) {
  if (typeof config2 == "function")
    throw new TypeError(
      "`config` must be an object, got a function instead. Did you mean `createParser({onEvent: fn})`?"
    );
  const { onEvent = noop, onError = noop, onRetry = noop, onComment, maxBufferSize } = config2, pendingFragments = [];
  let pendingFragmentsLength = 0, isFirstChunk = true, id, data = "", dataLines = 0, eventType, terminated = false;
  function feed(chunk) {
    if (terminated)
      throw new Error(
        "Cannot feed parser: it was terminated after exceeding the configured max buffer size. Call `reset()` to resume parsing."
      );
    if (isFirstChunk && (isFirstChunk = false, chunk.charCodeAt(0) === 239 && chunk.charCodeAt(1) === 187 && chunk.charCodeAt(2) === 191 && (chunk = chunk.slice(3))), pendingFragments.length === 0) {
      const trailing2 = processLines(chunk);
      trailing2 !== "" && (pendingFragments.push(trailing2), pendingFragmentsLength = trailing2.length), checkBufferSize();
      return;
    }
    if (chunk.indexOf(`
`) === -1 && chunk.indexOf("\r") === -1) {
      pendingFragments.push(chunk), pendingFragmentsLength += chunk.length, checkBufferSize();
      return;
    }
    pendingFragments.push(chunk);
    const input = pendingFragments.join("");
    pendingFragments.length = 0, pendingFragmentsLength = 0;
    const trailing = processLines(input);
    trailing !== "" && (pendingFragments.push(trailing), pendingFragmentsLength = trailing.length), checkBufferSize();
  }
  function checkBufferSize() {
    maxBufferSize !== void 0 && (pendingFragmentsLength + data.length <= maxBufferSize || (terminated = true, pendingFragments.length = 0, pendingFragmentsLength = 0, id = void 0, data = "", dataLines = 0, eventType = void 0, onError(
      new ParseError(`Buffered data exceeded max buffer size of ${maxBufferSize} characters`, {
        type: "max-buffer-size-exceeded"
      })
    )));
  }
  function processLines(chunk) {
    let searchIndex = 0;
    if (chunk.indexOf("\r") === -1) {
      let lfIndex = chunk.indexOf(`
`, searchIndex);
      for (; lfIndex !== -1; ) {
        if (searchIndex === lfIndex) {
          dataLines > 0 && onEvent({ id, event: eventType, data }), id = void 0, data = "", dataLines = 0, eventType = void 0, searchIndex = lfIndex + 1, lfIndex = chunk.indexOf(`
`, searchIndex);
          continue;
        }
        const firstCharCode = chunk.charCodeAt(searchIndex);
        if (isDataPrefix(chunk, searchIndex, firstCharCode)) {
          const valueStart = chunk.charCodeAt(searchIndex + 5) === SPACE ? searchIndex + 6 : searchIndex + 5, value = chunk.slice(valueStart, lfIndex);
          if (dataLines === 0 && chunk.charCodeAt(lfIndex + 1) === LF) {
            onEvent({ id, event: eventType, data: value }), id = void 0, data = "", eventType = void 0, searchIndex = lfIndex + 2, lfIndex = chunk.indexOf(`
`, searchIndex);
            continue;
          }
          data = dataLines === 0 ? value : `${data}
${value}`, dataLines++;
        } else isEventPrefix(chunk, searchIndex, firstCharCode) ? eventType = chunk.slice(
          chunk.charCodeAt(searchIndex + 6) === SPACE ? searchIndex + 7 : searchIndex + 6,
          lfIndex
        ) || void 0 : parseLine(chunk, searchIndex, lfIndex);
        searchIndex = lfIndex + 1, lfIndex = chunk.indexOf(`
`, searchIndex);
      }
      return chunk.slice(searchIndex);
    }
    for (; searchIndex < chunk.length; ) {
      const crIndex = chunk.indexOf("\r", searchIndex), lfIndex = chunk.indexOf(`
`, searchIndex);
      let lineEnd2 = -1;
      if (crIndex !== -1 && lfIndex !== -1 ? lineEnd2 = crIndex < lfIndex ? crIndex : lfIndex : crIndex !== -1 ? crIndex === chunk.length - 1 ? lineEnd2 = -1 : lineEnd2 = crIndex : lfIndex !== -1 && (lineEnd2 = lfIndex), lineEnd2 === -1)
        break;
      parseLine(chunk, searchIndex, lineEnd2), searchIndex = lineEnd2 + 1, chunk.charCodeAt(searchIndex - 1) === CR && chunk.charCodeAt(searchIndex) === LF && searchIndex++;
    }
    return chunk.slice(searchIndex);
  }
  function parseLine(chunk, start2, end) {
    if (start2 === end) {
      dispatchEvent();
      return;
    }
    const firstCharCode = chunk.charCodeAt(start2);
    if (isDataPrefix(chunk, start2, firstCharCode)) {
      const valueStart = chunk.charCodeAt(start2 + 5) === SPACE ? start2 + 6 : start2 + 5, value2 = chunk.slice(valueStart, end);
      data = dataLines === 0 ? value2 : `${data}
${value2}`, dataLines++;
      return;
    }
    if (isEventPrefix(chunk, start2, firstCharCode)) {
      eventType = chunk.slice(chunk.charCodeAt(start2 + 6) === SPACE ? start2 + 7 : start2 + 6, end) || void 0;
      return;
    }
    if (firstCharCode === 105 && chunk.charCodeAt(start2 + 1) === 100 && chunk.charCodeAt(start2 + 2) === 58) {
      const value2 = chunk.slice(chunk.charCodeAt(start2 + 3) === SPACE ? start2 + 4 : start2 + 3, end);
      value2.includes("\0") || (id = value2);
      return;
    }
    if (firstCharCode === 58) {
      if (onComment) {
        const line2 = chunk.slice(start2, end);
        onComment(line2.slice(chunk.charCodeAt(start2 + 1) === SPACE ? 2 : 1));
      }
      return;
    }
    const line = chunk.slice(start2, end), fieldSeparatorIndex = line.indexOf(":");
    if (fieldSeparatorIndex === -1) {
      processField(line, "", line);
      return;
    }
    const field = line.slice(0, fieldSeparatorIndex), offset = line.charCodeAt(fieldSeparatorIndex + 1) === SPACE ? 2 : 1, value = line.slice(fieldSeparatorIndex + offset);
    processField(field, value, line);
  }
  function processField(field, value, line) {
    switch (field) {
      case "event":
        eventType = value || void 0;
        break;
      case "data":
        data = dataLines === 0 ? value : `${data}
${value}`, dataLines++;
        break;
      case "id":
        value.includes("\0") || (id = value);
        break;
      case "retry":
        /^\d+$/.test(value) ? onRetry(parseInt(value, 10)) : onError(
          new ParseError(`Invalid \`retry\` value: "${value}"`, {
            type: "invalid-retry",
            value,
            line
          })
        );
        break;
      default:
        onError(
          new ParseError(
            `Unknown field "${field.length > 20 ? `${field.slice(0, 20)}\u2026` : field}"`,
            { type: "unknown-field", field, value, line }
          )
        );
        break;
    }
  }
  function dispatchEvent() {
    dataLines > 0 && onEvent({
      id,
      event: eventType,
      data
    }), id = void 0, data = "", dataLines = 0, eventType = void 0;
  }
  function reset(options = {}) {
    if (options.consume && pendingFragments.length > 0) {
      const incompleteLine = pendingFragments.join("");
      parseLine(incompleteLine, 0, incompleteLine.length);
    }
    isFirstChunk = true, id = void 0, data = "", dataLines = 0, eventType = void 0, pendingFragments.length = 0, pendingFragmentsLength = 0, terminated = false;
  }
  return { feed, reset };
}
function isDataPrefix(chunk, i4, firstCharCode) {
  return firstCharCode === 100 && chunk.charCodeAt(i4 + 1) === 97 && chunk.charCodeAt(i4 + 2) === 116 && chunk.charCodeAt(i4 + 3) === 97 && chunk.charCodeAt(i4 + 4) === 58;
}
function isEventPrefix(chunk, i4, firstCharCode) {
  return firstCharCode === 101 && chunk.charCodeAt(i4 + 1) === 118 && chunk.charCodeAt(i4 + 2) === 101 && chunk.charCodeAt(i4 + 3) === 110 && chunk.charCodeAt(i4 + 4) === 116 && chunk.charCodeAt(i4 + 5) === 58;
}

// node_modules/eventsource-parser/dist/stream.js
var EventSourceParserStream = class extends TransformStream {
  constructor({ onError, onRetry, onComment, maxBufferSize } = {}) {
    let parser2;
    super({
      start(controller) {
        parser2 = createParser({
          onEvent: (event) => {
            controller.enqueue(event);
          },
          onError(error2) {
            typeof onError == "function" && onError(error2), (onError === "terminate" || error2.type === "max-buffer-size-exceeded") && controller.error(error2);
          },
          onRetry,
          onComment,
          maxBufferSize
        });
      },
      transform(chunk) {
        parser2.feed(chunk);
      }
    });
  }
};

// src/api/stream.ts
var SILENCE_MS = 35e3;
var LONGEST_PAUSE_MS = 4e3;
var connection = y3("opening");
var listeners = /* @__PURE__ */ new Set();
var tabs = new BroadcastChannel("stream");
var epoch;
var isLeader = false;
function listen(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
function boardOf(update) {
  return "board" in update.data ? update.data.board : void 0;
}
function follow() {
  tabs.onmessage = ({ data }) => hear(data);
  tabs.postMessage({ event: "asking" });
  void navigator.locks.request("stream", lead);
  setTimeout(() => {
    if (connection.value === "opening") connection.value = "lost";
  }, 3e3);
}
function hear(news) {
  if (news.event === "asking") {
    if (isLeader && connection.value === "live") tabs.postMessage({ event: "live", data: { epoch } });
  } else if (news.event === "live") {
    if (connection.value !== "live") hear({ ...news, event: "hello" });
  } else if (news.event === "lost") {
    connection.value = "lost";
  } else {
    if (news.event === "hello") {
      if ((epoch ??= news.data.epoch) !== news.data.epoch) location.reload();
      connection.value = "live";
    }
    for (const listener of [...listeners]) listener(news);
  }
}
function tell(news) {
  tabs.postMessage(news);
  hear(news);
}
async function lead() {
  isLeader = true;
  for (let pause = 250; !isSignedOut.value; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    await read().catch(() => void 0);
    if (connection.value === "live") pause = 250;
    tell({ event: "lost" });
    await new Promise((resume) => setTimeout(resume, pause));
  }
}
async function read() {
  const stop = new AbortController();
  let watchdog = 0;
  const stayAlive = () => {
    clearTimeout(watchdog);
    watchdog = window.setTimeout(() => stop.abort(), SILENCE_MS);
  };
  stayAlive();
  try {
    const body = await answer(api.GET("/v1/stream", { parseAs: "stream", signal: stop.signal }));
    const parser2 = new EventSourceParserStream({ onComment: stayAlive });
    const events = body?.pipeThrough(new TextDecoderStream()).pipeThrough(parser2).getReader();
    for (let next = await events?.read(); next?.value; next = await events?.read()) {
      stayAlive();
      tell({ event: next.value.event, data: JSON.parse(next.value.data) });
    }
  } finally {
    clearTimeout(watchdog);
    stop.abort();
  }
}

// node_modules/lucide-preact/dist/esm/shared/src/utils/mergeClasses.mjs
var mergeClasses = (...classes) => classes.filter((className, index, array) => {
  return Boolean(className) && className.trim() !== "" && array.indexOf(className) === index;
}).join(" ").trim();

// node_modules/lucide-preact/dist/esm/shared/src/utils/toKebabCase.mjs
var toKebabCase = (string) => string?.replace(/([a-z0-9])([A-Z])/g, "$1-$2").toLowerCase();

// node_modules/lucide-preact/dist/esm/shared/src/utils/toLucideIconData.mjs
function toLucideIconData(iconName, iconNode, aliases = []) {
  if (iconNode == null) {
    throw new Error("[lucide]: iconNode is required when icon name is used");
  }
  return {
    name: toKebabCase(iconName),
    size: 24,
    node: iconNode,
    ...aliases.length > 0 ? { aliases } : {}
  };
}

// node_modules/lucide-preact/dist/esm/shared/src/utils/toCamelCase.mjs
var toCamelCase = (string) => {
  let out = "";
  let upperNext = false;
  for (const ch of string) {
    if (ch === "-" || ch === "_" || ch <= " ") {
      upperNext = out.length > 0;
      continue;
    }
    if (out.length === 0) {
      out += ch.toLowerCase();
    } else {
      out += upperNext ? ch.toUpperCase() : ch;
    }
    upperNext = false;
  }
  return out;
};

// node_modules/lucide-preact/dist/esm/shared/src/utils/toPascalCase.mjs
var toPascalCase = (string) => {
  const camelCase = toCamelCase(string);
  return camelCase.charAt(0).toUpperCase() + camelCase.slice(1);
};

// node_modules/lucide-preact/dist/esm/shared/src/build/defaultAttributes.mjs
var defaultAttributes = {
  xmlns: "http://www.w3.org/2000/svg",
  width: 24,
  height: 24,
  viewBox: "0 0 24 24",
  fill: "none",
  stroke: "currentColor",
  "stroke-width": 2,
  "stroke-linecap": "round",
  "stroke-linejoin": "round"
};

// node_modules/lucide-preact/dist/esm/shared/src/build/buildLucideIconNode.mjs
function isDefined(value) {
  return value !== null && value !== void 0;
}
function buildLucideIconNode(icon, params = {}) {
  const attributeNames = params.attributeNames ?? {};
  const getAttributeName = (attributeName) => attributeNames[attributeName] ?? attributeName;
  const viewBoxWidth = icon.size ?? icon.width ?? defaultAttributes["width"];
  const viewBoxHeight = icon.size ?? icon.height ?? defaultAttributes["height"];
  const aliasClassNames = icon.aliases?.filter((alias) => typeof alias === "string" && alias.trim() !== "").map((alias) => `lucide-${alias}`) ?? [];
  const iconClassNames = [...icon.name ? [`lucide-${icon.name}`] : [], ...aliasClassNames];
  const classNamesFromClassName = params.className?.split(" ").filter(Boolean) ?? [];
  const className = params.includeDefaultClasses === false ? mergeClasses(...classNamesFromClassName) : mergeClasses("lucide", ...iconClassNames, ...classNamesFromClassName);
  const calculatedStrokeWidth = params.absoluteStrokeWidth ? Number(params.strokeWidth ?? defaultAttributes["stroke-width"]) * Number(icon.size ?? icon.width ?? defaultAttributes["width"]) / Number(params.size ?? params.width ?? defaultAttributes["width"]) : params.strokeWidth ?? defaultAttributes["stroke-width"];
  const attributes = {
    ...Object.entries(defaultAttributes).reduce((attrs, [attrName, value]) => {
      attrs[getAttributeName(attrName)] = value;
      return attrs;
    }, {}),
    ..."color" in params && params.color && {
      [getAttributeName("stroke")]: params.color
    },
    ..."size" in params && isDefined(params.size) && {
      [getAttributeName("width")]: params.size,
      [getAttributeName("height")]: params.size
    },
    ..."width" in params && isDefined(params.width) && {
      [getAttributeName("width")]: params.width
    },
    ..."height" in params && isDefined(params.height) && {
      [getAttributeName("height")]: params.height
    },
    [getAttributeName("stroke-width")]: calculatedStrokeWidth,
    ...className && {
      [getAttributeName("class")]: className
    },
    [getAttributeName("viewBox")]: `0 0 ${viewBoxWidth} ${viewBoxHeight}`,
    ...params.hasA11yProp === false ? {
      [getAttributeName("aria-hidden")]: "true"
    } : {},
    ..."attributes" in params && params.attributes
  };
  return [
    "svg",
    attributes,
    icon.node.map((child) => {
      const [name, attrs, children] = child;
      const nextAttrs = params.nonScalingStroke ? { [getAttributeName("vector-effect")]: "non-scaling-stroke", ...attrs } : attrs;
      return children ? [name, nextAttrs, children] : [name, nextAttrs];
    })
  ];
}

// node_modules/lucide-preact/dist/esm/shared/src/utils/hasA11yProp.mjs
var hasA11yProp = (props) => {
  for (const prop in props) {
    if (prop.startsWith("aria-") || prop === "role" || prop === "title") {
      return true;
    }
  }
  return false;
};

// node_modules/lucide-preact/dist/esm/context.mjs
var LucideContext = Q({
  size: 24,
  color: "currentColor",
  strokeWidth: 2,
  absoluteStrokeWidth: false,
  nonScalingStroke: false,
  class: ""
});
var useLucideContext = () => T2(LucideContext);

// node_modules/lucide-preact/dist/esm/Icon.mjs
var Icon = ({
  color,
  size,
  width,
  height,
  strokeWidth,
  absoluteStrokeWidth,
  nonScalingStroke,
  children,
  iconNode = [],
  icon = {
    node: iconNode,
    aliases: [],
    size: 24
  },
  class: classes = "",
  ...rest
}) => {
  const {
    size: contextSize = 24,
    strokeWidth: contextStrokeWidth = 2,
    absoluteStrokeWidth: contextAbsoluteStrokeWidth = false,
    nonScalingStroke: contextNonScalingStroke = false,
    color: contextColor = "currentColor",
    class: contextClass = ""
  } = useLucideContext() ?? {};
  const [name, svgAttributes, builtIconNode = []] = buildLucideIconNode(icon, {
    color: color ?? contextColor,
    width: width ?? size ?? contextSize,
    height: height ?? size ?? contextSize,
    strokeWidth: strokeWidth ?? contextStrokeWidth,
    absoluteStrokeWidth: absoluteStrokeWidth ?? contextAbsoluteStrokeWidth,
    nonScalingStroke: nonScalingStroke ?? contextNonScalingStroke,
    className: mergeClasses(contextClass, classes),
    hasA11yProp: Boolean(children) || hasA11yProp(rest),
    attributes: rest
  });
  return k(name, { ...svgAttributes }, [
    ...builtIconNode.map(([tag, attrs]) => k(tag, attrs)),
    ...q(children)
  ]);
};

// node_modules/lucide-preact/dist/esm/createLucideIcon.mjs
function createLucideIcon(iconDataOrName, iconNode, aliases = []) {
  const iconData = typeof iconDataOrName === "string" ? toLucideIconData(iconDataOrName, iconNode, aliases) : iconDataOrName;
  const Component = ({ class: classes = "", className = "", children, ...props }) => k(
    Icon,
    {
      ...props,
      icon: iconData,
      class: mergeClasses(classes, className)
    },
    children
  );
  if (iconData.name) {
    Component.displayName = toPascalCase(iconData.name);
  }
  return Component;
}

// node_modules/lucide-preact/dist/esm/icons/archive.mjs
var __iconData = {
  name: "archive",
  size: 24,
  node: [
    ["rect", { width: "20", height: "5", x: "2", y: "3", rx: "1", key: "1wp1u1" }],
    ["path", { d: "M4 8v11a2 2 0 0 0 2 2h12a2 2 0 0 0 2-2V8", key: "1s80jp" }],
    ["path", { d: "M10 12h4", key: "a56b0p" }]
  ]
};
__iconData.node;
var Archive = createLucideIcon(__iconData);

// node_modules/lucide-preact/dist/esm/icons/arrow-down.mjs
var __iconData2 = {
  name: "arrow-down",
  size: 24,
  node: [
    ["path", { d: "M12 5v14", key: "s699le" }],
    ["path", { d: "m19 12-7 7-7-7", key: "1idqje" }]
  ]
};
__iconData2.node;
var ArrowDown = createLucideIcon(__iconData2);

// node_modules/lucide-preact/dist/esm/icons/arrow-up.mjs
var __iconData3 = {
  name: "arrow-up",
  size: 24,
  node: [
    ["path", { d: "m5 12 7-7 7 7", key: "hav0vg" }],
    ["path", { d: "M12 19V5", key: "x0mq9r" }]
  ]
};
__iconData3.node;
var ArrowUp = createLucideIcon(__iconData3);

// node_modules/lucide-preact/dist/esm/icons/ban.mjs
var __iconData4 = {
  name: "ban",
  size: 24,
  node: [
    ["circle", { cx: "12", cy: "12", r: "10", key: "1mglay" }],
    ["path", { d: "M4.929 4.929 19.07 19.071", key: "196cmz" }]
  ]
};
__iconData4.node;
var Ban = createLucideIcon(__iconData4);

// node_modules/lucide-preact/dist/esm/icons/bell.mjs
var __iconData5 = {
  name: "bell",
  size: 24,
  node: [
    ["path", { d: "M10.268 21a2 2 0 0 0 3.464 0", key: "vwvbt9" }],
    [
      "path",
      {
        d: "M3.262 15.326A1 1 0 0 0 4 17h16a1 1 0 0 0 .74-1.673C19.41 13.956 18 12.499 18 8A6 6 0 0 0 6 8c0 4.499-1.411 5.956-2.738 7.326",
        key: "11g9vi"
      }
    ]
  ]
};
__iconData5.node;
var Bell = createLucideIcon(__iconData5);

// node_modules/lucide-preact/dist/esm/icons/bot.mjs
var __iconData6 = {
  name: "bot",
  size: 24,
  node: [
    ["path", { d: "M12 8V4H8", key: "hb8ula" }],
    ["rect", { width: "16", height: "12", x: "4", y: "8", rx: "2", key: "enze0r" }],
    ["path", { d: "M2 14h2", key: "vft8re" }],
    ["path", { d: "M20 14h2", key: "4cs60a" }],
    ["path", { d: "M15 13v2", key: "1xurst" }],
    ["path", { d: "M9 13v2", key: "rq6x2g" }]
  ]
};
__iconData6.node;
var Bot = createLucideIcon(__iconData6);

// node_modules/lucide-preact/dist/esm/icons/check-check.mjs
var __iconData7 = {
  name: "check-check",
  size: 24,
  node: [
    ["path", { d: "M18 6 7 17l-5-5", key: "116fxf" }],
    ["path", { d: "m22 10-7.5 7.5L13 16", key: "ke71qq" }]
  ]
};
__iconData7.node;
var CheckCheck = createLucideIcon(__iconData7);

// node_modules/lucide-preact/dist/esm/icons/check.mjs
var __iconData8 = {
  name: "check",
  size: 24,
  node: [["path", { d: "M20 6 9 17l-5-5", key: "1gmf2c" }]]
};
__iconData8.node;
var Check = createLucideIcon(__iconData8);

// node_modules/lucide-preact/dist/esm/icons/chevron-down.mjs
var __iconData9 = {
  name: "chevron-down",
  size: 24,
  node: [["path", { d: "m6 9 6 6 6-6", key: "qrunsl" }]]
};
__iconData9.node;
var ChevronDown = createLucideIcon(__iconData9);

// node_modules/lucide-preact/dist/esm/icons/chevron-left.mjs
var __iconData10 = {
  name: "chevron-left",
  size: 24,
  node: [["path", { d: "m15 18-6-6 6-6", key: "1wnfg3" }]]
};
__iconData10.node;
var ChevronLeft = createLucideIcon(__iconData10);

// node_modules/lucide-preact/dist/esm/icons/chevrons-up-down.mjs
var __iconData11 = {
  name: "chevrons-up-down",
  size: 24,
  node: [
    ["path", { d: "m7 15 5 5 5-5", key: "1hf1tw" }],
    ["path", { d: "m7 9 5-5 5 5", key: "sgt6xg" }]
  ]
};
__iconData11.node;
var ChevronsUpDown = createLucideIcon(__iconData11);

// node_modules/lucide-preact/dist/esm/icons/circle-check.mjs
var __iconData12 = {
  name: "circle-check",
  size: 24,
  node: [
    ["circle", { cx: "12", cy: "12", r: "10", key: "1mglay" }],
    ["path", { d: "m16 9-5.5 5.5L8 12", key: "xofnsj" }]
  ],
  aliases: ["check-circle-2"]
};
__iconData12.node;
var CircleCheck = createLucideIcon(__iconData12);

// node_modules/lucide-preact/dist/esm/icons/circle-dashed.mjs
var __iconData13 = {
  name: "circle-dashed",
  size: 24,
  node: [
    ["path", { d: "M10.1 2.182a10 10 0 0 1 3.8 0", key: "5ilxe3" }],
    ["path", { d: "M13.9 21.818a10 10 0 0 1-3.8 0", key: "11zvb9" }],
    ["path", { d: "M17.609 3.721a10 10 0 0 1 2.69 2.7", key: "1iw5b2" }],
    ["path", { d: "M2.182 13.9a10 10 0 0 1 0-3.8", key: "c0bmvh" }],
    ["path", { d: "M20.279 17.609a10 10 0 0 1-2.7 2.69", key: "1ruxm7" }],
    ["path", { d: "M21.818 10.1a10 10 0 0 1 0 3.8", key: "qkgqxc" }],
    ["path", { d: "M3.721 6.391a10 10 0 0 1 2.7-2.69", key: "1mcia2" }],
    ["path", { d: "M6.391 20.279a10 10 0 0 1-2.69-2.7", key: "1fvljs" }]
  ]
};
__iconData13.node;
var CircleDashed = createLucideIcon(__iconData13);

// node_modules/lucide-preact/dist/esm/icons/circle-dot.mjs
var __iconData14 = {
  name: "circle-dot",
  size: 24,
  node: [
    ["circle", { cx: "12", cy: "12", r: "1", key: "41hilf" }],
    ["circle", { cx: "12", cy: "12", r: "10", key: "1mglay" }]
  ]
};
__iconData14.node;
var CircleDot = createLucideIcon(__iconData14);

// node_modules/lucide-preact/dist/esm/icons/circle-exclamation-point.mjs
var __iconData15 = {
  name: "circle-exclamation-point",
  size: 24,
  node: [
    ["circle", { cx: "12", cy: "12", r: "10", key: "1mglay" }],
    ["line", { x1: "12", x2: "12", y1: "8", y2: "12", key: "1pkeuh" }],
    ["line", { x1: "12", x2: "12.01", y1: "16", y2: "16", key: "4dfq90" }]
  ],
  aliases: ["alert-circle", "circle-alert"]
};
__iconData15.node;
var CircleExclamationPoint = createLucideIcon(__iconData15);

// node_modules/lucide-preact/dist/esm/icons/circle-play.mjs
var __iconData16 = {
  name: "circle-play",
  size: 24,
  node: [
    [
      "path",
      {
        d: "M9 9.003a1 1 0 0 1 1.517-.859l4.997 2.997a1 1 0 0 1 0 1.718l-4.997 2.997A1 1 0 0 1 9 14.996z",
        key: "kmsa83"
      }
    ],
    ["circle", { cx: "12", cy: "12", r: "10", key: "1mglay" }]
  ],
  aliases: ["play-circle"]
};
__iconData16.node;
var CirclePlay = createLucideIcon(__iconData16);

// node_modules/lucide-preact/dist/esm/icons/circle.mjs
var __iconData17 = {
  name: "circle",
  size: 24,
  node: [["circle", { cx: "12", cy: "12", r: "10", key: "1mglay" }]]
};
__iconData17.node;
var Circle = createLucideIcon(__iconData17);

// node_modules/lucide-preact/dist/esm/icons/clipboard-check.mjs
var __iconData18 = {
  name: "clipboard-check",
  size: 24,
  node: [
    ["rect", { width: "8", height: "4", x: "8", y: "2", rx: "1", ry: "1", key: "tgr4d6" }],
    [
      "path",
      {
        d: "M16 4h2a2 2 0 0 1 2 2v14a2 2 0 0 1-2 2H6a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2h2",
        key: "116196"
      }
    ],
    ["path", { d: "m9 14 2 2 4-4", key: "df797q" }]
  ]
};
__iconData18.node;
var ClipboardCheck = createLucideIcon(__iconData18);

// node_modules/lucide-preact/dist/esm/icons/clock.mjs
var __iconData19 = {
  name: "clock",
  size: 24,
  node: [
    ["circle", { cx: "12", cy: "12", r: "10", key: "1mglay" }],
    ["path", { d: "M12 6v6l4 2", key: "mmk7yg" }]
  ]
};
__iconData19.node;
var Clock = createLucideIcon(__iconData19);

// node_modules/lucide-preact/dist/esm/icons/columns-3.mjs
var __iconData20 = {
  name: "columns-3",
  size: 24,
  node: [
    ["rect", { width: "18", height: "18", x: "3", y: "3", rx: "2", key: "afitv7" }],
    ["path", { d: "M9 3v18", key: "fh3hqa" }],
    ["path", { d: "M15 3v18", key: "14nvp0" }]
  ],
  aliases: ["panels-left-right"]
};
__iconData20.node;
var Columns3 = createLucideIcon(__iconData20);

// node_modules/lucide-preact/dist/esm/icons/compass.mjs
var __iconData21 = {
  name: "compass",
  size: 24,
  node: [
    ["circle", { cx: "12", cy: "12", r: "10", key: "1mglay" }],
    [
      "path",
      {
        d: "m16.24 7.76-1.804 5.411a2 2 0 0 1-1.265 1.265L7.76 16.24l1.804-5.411a2 2 0 0 1 1.265-1.265z",
        key: "9ktpf1"
      }
    ]
  ]
};
__iconData21.node;
var Compass = createLucideIcon(__iconData21);

// node_modules/lucide-preact/dist/esm/icons/copy.mjs
var __iconData22 = {
  name: "copy",
  size: 24,
  node: [
    ["rect", { width: "14", height: "14", x: "8", y: "8", rx: "2", ry: "2", key: "17jyea" }],
    ["path", { d: "M4 16c-1.1 0-2-.9-2-2V4c0-1.1.9-2 2-2h10c1.1 0 2 .9 2 2", key: "zix9uf" }]
  ]
};
__iconData22.node;
var Copy = createLucideIcon(__iconData22);

// node_modules/lucide-preact/dist/esm/icons/corner-up-right.mjs
var __iconData23 = {
  name: "corner-up-right",
  size: 24,
  node: [
    ["path", { d: "m15 14 5-5-5-5", key: "12vg1m" }],
    ["path", { d: "M4 20v-7a4 4 0 0 1 4-4h12", key: "1lu4f8" }]
  ]
};
__iconData23.node;
var CornerUpRight = createLucideIcon(__iconData23);

// node_modules/lucide-preact/dist/esm/icons/face-slightly-smiling-plus.mjs
var __iconData24 = {
  name: "face-slightly-smiling-plus",
  size: 24,
  node: [
    ["path", { d: "M13.267 2.08a10 10 0 108.653 8.653", key: "1wbpyh" }],
    ["path", { d: "M15 10V9", key: "4dkmfx" }],
    ["path", { d: "M16 5h6", key: "1vod17" }],
    ["path", { d: "M16.472 15a6 6 0 01-8.943 0", key: "7qomzy" }],
    ["path", { d: "M19 2v6", key: "4bpg5p" }],
    ["path", { d: "M9 10V9", key: "1lazqi" }]
  ],
  aliases: ["smile-plus"]
};
__iconData24.node;
var FaceSlightlySmilingPlus = createLucideIcon(__iconData24);

// node_modules/lucide-preact/dist/esm/icons/folder-git-2.mjs
var __iconData25 = {
  name: "folder-git-2",
  size: 24,
  node: [
    ["path", { d: "M18 19a5 5 0 0 1-5-5v8", key: "sz5oeg" }],
    [
      "path",
      {
        d: "M9 20H4a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2h3.9a2 2 0 0 1 1.69.9l.81 1.2a2 2 0 0 0 1.67.9H20a2 2 0 0 1 2 2v5",
        key: "1w6njk"
      }
    ],
    ["circle", { cx: "13", cy: "12", r: "2", key: "1j92g6" }],
    ["circle", { cx: "20", cy: "19", r: "2", key: "1obnsp" }]
  ]
};
__iconData25.node;
var FolderGit2 = createLucideIcon(__iconData25);

// node_modules/lucide-preact/dist/esm/icons/git-commit-horizontal.mjs
var __iconData26 = {
  name: "git-commit-horizontal",
  size: 24,
  node: [
    ["circle", { cx: "12", cy: "12", r: "3", key: "1v7zrd" }],
    ["line", { x1: "3", x2: "9", y1: "12", y2: "12", key: "1dyftd" }],
    ["line", { x1: "15", x2: "21", y1: "12", y2: "12", key: "oup4p8" }]
  ],
  aliases: ["git-commit"]
};
__iconData26.node;
var GitCommitHorizontal = createLucideIcon(__iconData26);

// node_modules/lucide-preact/dist/esm/icons/git-pull-request.mjs
var __iconData27 = {
  name: "git-pull-request",
  size: 24,
  node: [
    ["circle", { cx: "18", cy: "18", r: "3", key: "1xkwt0" }],
    ["circle", { cx: "6", cy: "6", r: "3", key: "1lh9wr" }],
    ["path", { d: "M13 6h3a2 2 0 0 1 2 2v7", key: "1yeb86" }],
    ["line", { x1: "6", x2: "6", y1: "9", y2: "21", key: "rroup" }]
  ]
};
__iconData27.node;
var GitPullRequest = createLucideIcon(__iconData27);

// node_modules/lucide-preact/dist/esm/icons/hash.mjs
var __iconData28 = {
  name: "hash",
  size: 24,
  node: [
    ["line", { x1: "4", x2: "20", y1: "9", y2: "9", key: "4lhtct" }],
    ["line", { x1: "4", x2: "20", y1: "15", y2: "15", key: "vyu0kd" }],
    ["line", { x1: "10", x2: "8", y1: "3", y2: "21", key: "1ggp8o" }],
    ["line", { x1: "16", x2: "14", y1: "3", y2: "21", key: "weycgp" }]
  ]
};
__iconData28.node;
var Hash = createLucideIcon(__iconData28);

// node_modules/lucide-preact/dist/esm/icons/hourglass.mjs
var __iconData29 = {
  name: "hourglass",
  size: 24,
  node: [
    ["path", { d: "M5 22h14", key: "ehvnwv" }],
    ["path", { d: "M5 2h14", key: "pdyrp9" }],
    [
      "path",
      {
        d: "M17 22v-4.172a2 2 0 0 0-.586-1.414L12 12l-4.414 4.414A2 2 0 0 0 7 17.828V22",
        key: "1d314k"
      }
    ],
    [
      "path",
      {
        d: "M7 2v4.172a2 2 0 0 0 .586 1.414L12 12l4.414-4.414A2 2 0 0 0 17 6.172V2",
        key: "1vvvr6"
      }
    ]
  ]
};
__iconData29.node;
var Hourglass = createLucideIcon(__iconData29);

// node_modules/lucide-preact/dist/esm/icons/image.mjs
var __iconData30 = {
  name: "image",
  size: 24,
  node: [
    ["rect", { width: "18", height: "18", x: "3", y: "3", rx: "2", ry: "2", key: "1m3agn" }],
    ["circle", { cx: "9", cy: "9", r: "2", key: "af1f0g" }],
    ["path", { d: "m21 15-3.086-3.086a2 2 0 0 0-2.828 0L6 21", key: "1xmnt7" }]
  ]
};
__iconData30.node;
var Image = createLucideIcon(__iconData30);

// node_modules/lucide-preact/dist/esm/icons/inbox.mjs
var __iconData31 = {
  name: "inbox",
  size: 24,
  node: [
    ["polyline", { points: "22 12 16 12 14 15 10 15 8 12 2 12", key: "o97t9d" }],
    [
      "path",
      {
        d: "M5.45 5.11 2 12v6a2 2 0 0 0 2 2h16a2 2 0 0 0 2-2v-6l-3.45-6.89A2 2 0 0 0 16.76 4H7.24a2 2 0 0 0-1.79 1.11z",
        key: "oot6mr"
      }
    ]
  ]
};
__iconData31.node;
var Inbox = createLucideIcon(__iconData31);

// node_modules/lucide-preact/dist/esm/icons/key-round.mjs
var __iconData32 = {
  name: "key-round",
  size: 24,
  node: [
    [
      "path",
      {
        d: "M2.586 17.414A2 2 0 0 0 2 18.828V21a1 1 0 0 0 1 1h3a1 1 0 0 0 1-1v-1a1 1 0 0 1 1-1h1a1 1 0 0 0 1-1v-1a1 1 0 0 1 1-1h.172a2 2 0 0 0 1.414-.586l.814-.814a6.5 6.5 0 1 0-4-4z",
        key: "1s6t7t"
      }
    ],
    ["circle", { cx: "16.5", cy: "7.5", r: ".5", fill: "currentColor", key: "w0ekpg" }]
  ]
};
__iconData32.node;
var KeyRound = createLucideIcon(__iconData32);

// node_modules/lucide-preact/dist/esm/icons/laptop.mjs
var __iconData33 = {
  name: "laptop",
  size: 24,
  node: [
    [
      "path",
      {
        d: "M18 5a2 2 0 0 1 2 2v8.526a2 2 0 0 0 .212.897l1.068 2.127a1 1 0 0 1-.9 1.45H3.62a1 1 0 0 1-.9-1.45l1.068-2.127A2 2 0 0 0 4 15.526V7a2 2 0 0 1 2-2z",
        key: "1pdavp"
      }
    ],
    ["path", { d: "M20.054 15.987H3.946", key: "14rxg9" }]
  ]
};
__iconData33.node;
var Laptop = createLucideIcon(__iconData33);

// node_modules/lucide-preact/dist/esm/icons/link.mjs
var __iconData34 = {
  name: "link",
  size: 24,
  node: [
    ["path", { d: "M10 13a5 5 0 0 0 7.54.54l3-3a5 5 0 0 0-7.07-7.07l-1.72 1.71", key: "1cjeqo" }],
    ["path", { d: "M14 11a5 5 0 0 0-7.54-.54l-3 3a5 5 0 0 0 7.07 7.07l1.71-1.71", key: "19qd67" }]
  ]
};
__iconData34.node;
var Link = createLucideIcon(__iconData34);

// node_modules/lucide-preact/dist/esm/icons/list-checks.mjs
var __iconData35 = {
  name: "list-checks",
  size: 24,
  node: [
    ["path", { d: "M13 5h8", key: "a7qcls" }],
    ["path", { d: "M13 12h8", key: "h98zly" }],
    ["path", { d: "M13 19h8", key: "c3s6r1" }],
    ["path", { d: "m3 17 2 2 4-4", key: "1jhpwq" }],
    ["path", { d: "m3 7 2 2 4-4", key: "1obspn" }]
  ]
};
__iconData35.node;
var ListChecks = createLucideIcon(__iconData35);

// node_modules/lucide-preact/dist/esm/icons/loader-circle.mjs
var __iconData36 = {
  name: "loader-circle",
  size: 24,
  node: [["path", { d: "M21 12a9 9 0 1 1-6.219-8.56", key: "13zald" }]],
  aliases: ["loader-2"]
};
__iconData36.node;
var LoaderCircle = createLucideIcon(__iconData36);

// node_modules/lucide-preact/dist/esm/icons/log-out.mjs
var __iconData37 = {
  name: "log-out",
  size: 24,
  node: [
    ["path", { d: "m16 17 5-5-5-5", key: "1bji2h" }],
    ["path", { d: "M21 12H9", key: "dn1m92" }],
    ["path", { d: "M9 21H5a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2h4", key: "1uf3rs" }]
  ]
};
__iconData37.node;
var LogOut = createLucideIcon(__iconData37);

// node_modules/lucide-preact/dist/esm/icons/menu.mjs
var __iconData38 = {
  name: "menu",
  size: 24,
  node: [
    ["path", { d: "M4 5h16", key: "1tepv9" }],
    ["path", { d: "M4 12h16", key: "1lakjw" }],
    ["path", { d: "M4 19h16", key: "1djgab" }]
  ]
};
__iconData38.node;
var Menu = createLucideIcon(__iconData38);

// node_modules/lucide-preact/dist/esm/icons/message-circle-question-mark.mjs
var __iconData39 = {
  name: "message-circle-question-mark",
  size: 24,
  node: [
    [
      "path",
      {
        d: "M2.992 16.342a2 2 0 0 1 .094 1.167l-1.065 3.29a1 1 0 0 0 1.236 1.168l3.413-.998a2 2 0 0 1 1.099.092 10 10 0 1 0-4.777-4.719",
        key: "1sd12s"
      }
    ],
    ["path", { d: "M9 9.5a3 2.5 0 016 0c0 2-2 2-3 3.5", key: "1awbb0" }],
    ["path", { d: "M12 17h.01", key: "p32p05" }]
  ],
  aliases: ["message-circle-question"]
};
__iconData39.node;
var MessageCircleQuestionMark = createLucideIcon(__iconData39);

// node_modules/lucide-preact/dist/esm/icons/message-square.mjs
var __iconData40 = {
  name: "message-square",
  size: 24,
  node: [
    [
      "path",
      {
        d: "M22 17a2 2 0 0 1-2 2H6.828a2 2 0 0 0-1.414.586l-2.202 2.202A.71.71 0 0 1 2 21.286V5a2 2 0 0 1 2-2h16a2 2 0 0 1 2 2z",
        key: "18887p"
      }
    ]
  ]
};
__iconData40.node;
var MessageSquare = createLucideIcon(__iconData40);

// node_modules/lucide-preact/dist/esm/icons/messages-square.mjs
var __iconData41 = {
  name: "messages-square",
  size: 24,
  node: [
    [
      "path",
      {
        d: "M16 10a2 2 0 0 1-2 2H6.828a2 2 0 0 0-1.414.586l-2.202 2.202A.71.71 0 0 1 2 14.286V4a2 2 0 0 1 2-2h10a2 2 0 0 1 2 2z",
        key: "1n2ejm"
      }
    ],
    [
      "path",
      {
        d: "M20 9a2 2 0 0 1 2 2v10.286a.71.71 0 0 1-1.212.502l-2.202-2.202A2 2 0 0 0 17.172 19H10a2 2 0 0 1-2-2v-1",
        key: "1qfcsi"
      }
    ]
  ]
};
__iconData41.node;
var MessagesSquare = createLucideIcon(__iconData41);

// node_modules/lucide-preact/dist/esm/icons/minus.mjs
var __iconData42 = {
  name: "minus",
  size: 24,
  node: [["path", { d: "M5 12h14", key: "1ays0h" }]]
};
__iconData42.node;
var Minus = createLucideIcon(__iconData42);

// node_modules/lucide-preact/dist/esm/icons/network.mjs
var __iconData43 = {
  name: "network",
  size: 24,
  node: [
    ["rect", { x: "16", y: "16", width: "6", height: "6", rx: "1", key: "4q2zg0" }],
    ["rect", { x: "2", y: "16", width: "6", height: "6", rx: "1", key: "8cvhb9" }],
    ["rect", { x: "9", y: "2", width: "6", height: "6", rx: "1", key: "1egb70" }],
    ["path", { d: "M5 16v-3a1 1 0 0 1 1-1h12a1 1 0 0 1 1 1v3", key: "1jsf9p" }],
    ["path", { d: "M12 12V8", key: "2874zd" }]
  ]
};
__iconData43.node;
var Network = createLucideIcon(__iconData43);

// node_modules/lucide-preact/dist/esm/icons/pause.mjs
var __iconData44 = {
  name: "pause",
  size: 24,
  node: [
    ["rect", { x: "14", y: "3", width: "5", height: "18", rx: "1", key: "kaeet6" }],
    ["rect", { x: "5", y: "3", width: "5", height: "18", rx: "1", key: "1wsw3u" }]
  ]
};
__iconData44.node;
var Pause = createLucideIcon(__iconData44);

// node_modules/lucide-preact/dist/esm/icons/play.mjs
var __iconData45 = {
  name: "play",
  size: 24,
  node: [
    [
      "path",
      {
        d: "M5 5a2 2 0 0 1 3.008-1.728l11.997 6.998a2 2 0 0 1 .003 3.458l-12 7A2 2 0 0 1 5 19z",
        key: "10ikf1"
      }
    ]
  ]
};
__iconData45.node;
var Play = createLucideIcon(__iconData45);

// node_modules/lucide-preact/dist/esm/icons/plus.mjs
var __iconData46 = {
  name: "plus",
  size: 24,
  node: [
    ["path", { d: "M5 12h14", key: "1ays0h" }],
    ["path", { d: "M12 5v14", key: "s699le" }]
  ]
};
__iconData46.node;
var Plus = createLucideIcon(__iconData46);

// node_modules/lucide-preact/dist/esm/icons/repeat.mjs
var __iconData47 = {
  name: "repeat",
  size: 24,
  node: [
    ["path", { d: "m17 2 4 4-4 4", key: "nntrym" }],
    ["path", { d: "M3 11v-1a4 4 0 0 1 4-4h14", key: "84bu3i" }],
    ["path", { d: "m7 22-4-4 4-4", key: "1wqhfi" }],
    ["path", { d: "M21 13v1a4 4 0 0 1-4 4H3", key: "1rx37r" }]
  ]
};
__iconData47.node;
var Repeat = createLucideIcon(__iconData47);

// node_modules/lucide-preact/dist/esm/icons/reply.mjs
var __iconData48 = {
  name: "reply",
  size: 24,
  node: [
    ["path", { d: "M20 18v-2a4 4 0 0 0-4-4H4", key: "5vmcpk" }],
    ["path", { d: "m9 17-5-5 5-5", key: "nvlc11" }]
  ]
};
__iconData48.node;
var Reply = createLucideIcon(__iconData48);

// node_modules/lucide-preact/dist/esm/icons/sailboat.mjs
var __iconData49 = {
  name: "sailboat",
  size: 24,
  node: [
    ["path", { d: "M10 2v15", key: "1qf71f" }],
    [
      "path",
      { d: "M7 22a4 4 0 0 1-4-4 1 1 0 0 1 1-1h16a1 1 0 0 1 1 1 4 4 0 0 1-4 4z", key: "1pxcvx" }
    ],
    [
      "path",
      {
        d: "M9.159 2.46a1 1 0 0 1 1.521-.193l9.977 8.98A1 1 0 0 1 20 13H4a1 1 0 0 1-.824-1.567z",
        key: "5oog16"
      }
    ]
  ]
};
__iconData49.node;
var Sailboat = createLucideIcon(__iconData49);

// node_modules/lucide-preact/dist/esm/icons/search-x.mjs
var __iconData50 = {
  name: "search-x",
  size: 24,
  node: [
    ["path", { d: "m13.5 8.5-5 5", key: "1cs55j" }],
    ["path", { d: "m8.5 8.5 5 5", key: "a8mexj" }],
    ["circle", { cx: "11", cy: "11", r: "8", key: "4ej97u" }],
    ["path", { d: "m21 21-4.3-4.3", key: "1qie3q" }]
  ]
};
__iconData50.node;
var SearchX = createLucideIcon(__iconData50);

// node_modules/lucide-preact/dist/esm/icons/search.mjs
var __iconData51 = {
  name: "search",
  size: 24,
  node: [
    ["path", { d: "m21 21-4.34-4.34", key: "14j7rj" }],
    ["circle", { cx: "11", cy: "11", r: "8", key: "4ej97u" }]
  ]
};
__iconData51.node;
var Search = createLucideIcon(__iconData51);

// node_modules/lucide-preact/dist/esm/icons/send-horizontal.mjs
var __iconData52 = {
  name: "send-horizontal",
  size: 24,
  node: [
    [
      "path",
      {
        d: "M3.714 3.048a.498.498 0 0 0-.683.627l2.843 7.627a2 2 0 0 1 0 1.396l-2.842 7.627a.498.498 0 0 0 .682.627l18-8.5a.5.5 0 0 0 0-.904z",
        key: "117uat"
      }
    ],
    ["path", { d: "M6 12h16", key: "s4cdu5" }]
  ],
  aliases: ["send-horizonal"]
};
__iconData52.node;
var SendHorizontal = createLucideIcon(__iconData52);

// node_modules/lucide-preact/dist/esm/icons/shield-exclamation-point.mjs
var __iconData53 = {
  name: "shield-exclamation-point",
  size: 24,
  node: [
    [
      "path",
      {
        d: "M20 13c0 5-3.5 7.5-7.66 8.95a1 1 0 0 1-.67-.01C7.5 20.5 4 18 4 13V6a1 1 0 0 1 1-1c2 0 4.5-1.2 6.24-2.72a1.17 1.17 0 0 1 1.52 0C14.51 3.81 17 5 19 5a1 1 0 0 1 1 1z",
        key: "oel41y"
      }
    ],
    ["path", { d: "M12 8v4", key: "1got3b" }],
    ["path", { d: "M12 16h.01", key: "1drbdi" }]
  ],
  aliases: ["shield-alert"]
};
__iconData53.node;
var ShieldExclamationPoint = createLucideIcon(__iconData53);

// node_modules/lucide-preact/dist/esm/icons/user-plus.mjs
var __iconData54 = {
  name: "user-plus",
  size: 24,
  node: [
    ["path", { d: "M16 21v-2a4 4 0 0 0-4-4H6a4 4 0 0 0-4 4v2", key: "1yyitq" }],
    ["circle", { cx: "9", cy: "7", r: "4", key: "nufk8" }],
    ["line", { x1: "19", x2: "19", y1: "8", y2: "14", key: "1bvyxn" }],
    ["line", { x1: "22", x2: "16", y1: "11", y2: "11", key: "1shjgl" }]
  ]
};
__iconData54.node;
var UserPlus = createLucideIcon(__iconData54);

// node_modules/lucide-preact/dist/esm/icons/users.mjs
var __iconData55 = {
  name: "users",
  size: 24,
  node: [
    ["path", { d: "M16 21v-2a4 4 0 0 0-4-4H6a4 4 0 0 0-4 4v2", key: "1yyitq" }],
    ["path", { d: "M16 3.128a4 4 0 0 1 0 7.744", key: "16gr8j" }],
    ["path", { d: "M22 21v-2a4 4 0 0 0-3-3.87", key: "kshegd" }],
    ["circle", { cx: "9", cy: "7", r: "4", key: "nufk8" }]
  ]
};
__iconData55.node;
var Users = createLucideIcon(__iconData55);

// node_modules/lucide-preact/dist/esm/icons/wifi-off.mjs
var __iconData56 = {
  name: "wifi-off",
  size: 24,
  node: [
    ["path", { d: "M12 20h.01", key: "zekei9" }],
    ["path", { d: "M8.5 16.429a5 5 0 0 1 7 0", key: "1bycff" }],
    ["path", { d: "M5 12.859a10 10 0 0 1 5.17-2.69", key: "1dl1wf" }],
    ["path", { d: "M19 12.859a10 10 0 0 0-2.007-1.523", key: "4k23kn" }],
    ["path", { d: "M2 8.82a15 15 0 0 1 4.177-2.643", key: "1grhjp" }],
    ["path", { d: "M22 8.82a15 15 0 0 0-11.288-3.764", key: "z3jwby" }],
    ["path", { d: "m2 2 20 20", key: "1ooewy" }]
  ]
};
__iconData56.node;
var WifiOff = createLucideIcon(__iconData56);

// node_modules/lucide-preact/dist/esm/icons/workflow.mjs
var __iconData57 = {
  name: "workflow",
  size: 24,
  node: [
    ["rect", { width: "8", height: "8", x: "3", y: "3", rx: "2", key: "by2w9f" }],
    ["path", { d: "M7 11v4a2 2 0 0 0 2 2h4", key: "xkn7yn" }],
    ["rect", { width: "8", height: "8", x: "13", y: "13", rx: "2", key: "1cgmvn" }]
  ]
};
__iconData57.node;
var Workflow = createLucideIcon(__iconData57);

// node_modules/lucide-preact/dist/esm/icons/x.mjs
var __iconData58 = {
  name: "x",
  size: 24,
  node: [
    ["path", { d: "M18 6 6 18", key: "1bl5f8" }],
    ["path", { d: "m6 6 12 12", key: "d8bk6v" }]
  ]
};
__iconData58.node;
var X = createLucideIcon(__iconData58);

// node_modules/lucide-preact/dist/esm/icons/zap.mjs
var __iconData59 = {
  name: "zap",
  size: 24,
  node: [
    [
      "path",
      {
        d: "M15.914 4a1.5 1.5 0 00-2.474-1.561l-9 9A1.5 1.5 0 005.5 14h4.002a.5.5 0 01.471.666L8.086 20a1.5 1.5 0 002.475 1.56l9-9A1.5 1.5 0 0018.5 10h-3.997a.5.5 0 01-.472-.667z",
        key: "1v7up4"
      }
    ]
  ]
};
__iconData59.node;
var Zap = createLucideIcon(__iconData59);

// node_modules/mdurl/index.mjs
var mdurl_exports = {};
__export(mdurl_exports, {
  decode: () => decode_default,
  encode: () => encode_default,
  format: () => format,
  parse: () => parse_default
});

// node_modules/mdurl/lib/decode.mjs
var decodeCache = {};
function getDecodeCache(exclude) {
  let cache = decodeCache[exclude];
  if (cache) {
    return cache;
  }
  cache = decodeCache[exclude] = [];
  for (let i4 = 0; i4 < 128; i4++) {
    const ch = String.fromCharCode(i4);
    cache.push(ch);
  }
  for (let i4 = 0; i4 < exclude.length; i4++) {
    const ch = exclude.charCodeAt(i4);
    cache[ch] = "%" + ("0" + ch.toString(16).toUpperCase()).slice(-2);
  }
  return cache;
}
function decode(string, exclude) {
  if (typeof exclude !== "string") {
    exclude = decode.defaultChars;
  }
  const cache = getDecodeCache(exclude);
  return string.replace(/(%[a-f0-9]{2})+/gi, function(seq) {
    let result = "";
    for (let i4 = 0, l4 = seq.length; i4 < l4; i4 += 3) {
      const b1 = parseInt(seq.slice(i4 + 1, i4 + 3), 16);
      if (b1 < 128) {
        result += cache[b1];
        continue;
      }
      if ((b1 & 224) === 192 && i4 + 3 < l4) {
        const b22 = parseInt(seq.slice(i4 + 4, i4 + 6), 16);
        if ((b22 & 192) === 128) {
          const chr = b1 << 6 & 1984 | b22 & 63;
          if (chr < 128) {
            result += "\uFFFD\uFFFD";
          } else {
            result += String.fromCharCode(chr);
          }
          i4 += 3;
          continue;
        }
      }
      if ((b1 & 240) === 224 && i4 + 6 < l4) {
        const b22 = parseInt(seq.slice(i4 + 4, i4 + 6), 16);
        const b3 = parseInt(seq.slice(i4 + 7, i4 + 9), 16);
        if ((b22 & 192) === 128 && (b3 & 192) === 128) {
          const chr = b1 << 12 & 61440 | b22 << 6 & 4032 | b3 & 63;
          if (chr < 2048 || chr >= 55296 && chr <= 57343) {
            result += "\uFFFD\uFFFD\uFFFD";
          } else {
            result += String.fromCharCode(chr);
          }
          i4 += 6;
          continue;
        }
      }
      if ((b1 & 248) === 240 && i4 + 9 < l4) {
        const b22 = parseInt(seq.slice(i4 + 4, i4 + 6), 16);
        const b3 = parseInt(seq.slice(i4 + 7, i4 + 9), 16);
        const b4 = parseInt(seq.slice(i4 + 10, i4 + 12), 16);
        if ((b22 & 192) === 128 && (b3 & 192) === 128 && (b4 & 192) === 128) {
          let chr = b1 << 18 & 1835008 | b22 << 12 & 258048 | b3 << 6 & 4032 | b4 & 63;
          if (chr < 65536 || chr > 1114111) {
            result += "\uFFFD\uFFFD\uFFFD\uFFFD";
          } else {
            chr -= 65536;
            result += String.fromCharCode(55296 + (chr >> 10), 56320 + (chr & 1023));
          }
          i4 += 9;
          continue;
        }
      }
      result += "\uFFFD";
    }
    return result;
  });
}
decode.defaultChars = ";/?:@&=+$,#";
decode.componentChars = "";
var decode_default = decode;

// node_modules/mdurl/lib/encode.mjs
var encodeCache = {};
function getEncodeCache(exclude) {
  let cache = encodeCache[exclude];
  if (cache) {
    return cache;
  }
  cache = encodeCache[exclude] = [];
  for (let i4 = 0; i4 < 128; i4++) {
    const ch = String.fromCharCode(i4);
    if (/^[0-9a-z]$/i.test(ch)) {
      cache.push(ch);
    } else {
      cache.push("%" + ("0" + i4.toString(16).toUpperCase()).slice(-2));
    }
  }
  for (let i4 = 0; i4 < exclude.length; i4++) {
    cache[exclude.charCodeAt(i4)] = exclude[i4];
  }
  return cache;
}
function encode(string, exclude, keepEscaped) {
  if (typeof exclude !== "string") {
    keepEscaped = exclude;
    exclude = encode.defaultChars;
  }
  if (typeof keepEscaped === "undefined") {
    keepEscaped = true;
  }
  const cache = getEncodeCache(exclude);
  let result = "";
  for (let i4 = 0, l4 = string.length; i4 < l4; i4++) {
    const code3 = string.charCodeAt(i4);
    if (keepEscaped && code3 === 37 && i4 + 2 < l4) {
      if (/^[0-9a-f]{2}$/i.test(string.slice(i4 + 1, i4 + 3))) {
        result += string.slice(i4, i4 + 3);
        i4 += 2;
        continue;
      }
    }
    if (code3 < 128) {
      result += cache[code3];
      continue;
    }
    if (code3 >= 55296 && code3 <= 57343) {
      if (code3 >= 55296 && code3 <= 56319 && i4 + 1 < l4) {
        const nextCode = string.charCodeAt(i4 + 1);
        if (nextCode >= 56320 && nextCode <= 57343) {
          result += encodeURIComponent(string[i4] + string[i4 + 1]);
          i4++;
          continue;
        }
      }
      result += "%EF%BF%BD";
      continue;
    }
    result += encodeURIComponent(string[i4]);
  }
  return result;
}
encode.defaultChars = ";/?:@&=+$,-_.!~*'()#";
encode.componentChars = "-_.!~*'()";
var encode_default = encode;

// node_modules/mdurl/lib/format.mjs
function format(url) {
  let result = "";
  result += url.protocol || "";
  result += url.slashes ? "//" : "";
  result += url.auth ? url.auth + "@" : "";
  if (url.hostname && url.hostname.indexOf(":") !== -1) {
    result += "[" + url.hostname + "]";
  } else {
    result += url.hostname || "";
  }
  result += url.port ? ":" + url.port : "";
  result += url.pathname || "";
  result += url.search || "";
  result += url.hash || "";
  return result;
}

// node_modules/mdurl/lib/parse.mjs
function Url() {
  this.protocol = null;
  this.slashes = null;
  this.auth = null;
  this.port = null;
  this.hostname = null;
  this.hash = null;
  this.search = null;
  this.pathname = null;
}
var protocolPattern = /^([a-z0-9.+-]+:)/i;
var portPattern = /:[0-9]*$/;
var simplePathPattern = /^(\/\/?(?!\/)[^\?\s]*)(\?[^\s]*)?$/;
var delims = ["<", ">", '"', "`", " ", "\r", "\n", "	"];
var unwise = ["{", "}", "|", "\\", "^", "`"].concat(delims);
var autoEscape = ["'"].concat(unwise);
var nonHostChars = ["%", "/", "?", ";", "#"].concat(autoEscape);
var hostEndingChars = ["/", "?", "#"];
var hostnameMaxLen = 255;
var hostnamePartPattern = /^[+a-z0-9A-Z_-]{0,63}$/;
var hostnamePartStart = /^([+a-z0-9A-Z_-]{0,63})(.*)$/;
var hostlessProtocol = {
  javascript: true,
  "javascript:": true
};
var slashedProtocol = {
  http: true,
  https: true,
  ftp: true,
  gopher: true,
  file: true,
  "http:": true,
  "https:": true,
  "ftp:": true,
  "gopher:": true,
  "file:": true
};
function urlParse(url, slashesDenoteHost) {
  if (url && url instanceof Url) return url;
  const u4 = new Url();
  u4.parse(url, slashesDenoteHost);
  return u4;
}
Url.prototype.parse = function(url, slashesDenoteHost) {
  let lowerProto, hec, slashes;
  let rest = url;
  rest = rest.trim();
  if (!slashesDenoteHost && url.split("#").length === 1) {
    const simplePath = simplePathPattern.exec(rest);
    if (simplePath) {
      this.pathname = simplePath[1];
      if (simplePath[2]) {
        this.search = simplePath[2];
      }
      return this;
    }
  }
  let proto = protocolPattern.exec(rest);
  if (proto) {
    proto = proto[0];
    lowerProto = proto.toLowerCase();
    this.protocol = proto;
    rest = rest.substr(proto.length);
  }
  if (slashesDenoteHost || proto || rest.match(/^\/\/[^@\/]+@[^@\/]+/)) {
    slashes = rest.substr(0, 2) === "//";
    if (slashes && !(proto && hostlessProtocol[proto])) {
      rest = rest.substr(2);
      this.slashes = true;
    }
  }
  if (!hostlessProtocol[proto] && (slashes || proto && !slashedProtocol[proto])) {
    let hostEnd = -1;
    for (let i4 = 0; i4 < hostEndingChars.length; i4++) {
      hec = rest.indexOf(hostEndingChars[i4]);
      if (hec !== -1 && (hostEnd === -1 || hec < hostEnd)) {
        hostEnd = hec;
      }
    }
    let auth, atSign;
    if (hostEnd === -1) {
      atSign = rest.lastIndexOf("@");
    } else {
      atSign = rest.lastIndexOf("@", hostEnd);
    }
    if (atSign !== -1) {
      auth = rest.slice(0, atSign);
      rest = rest.slice(atSign + 1);
      this.auth = auth;
    }
    hostEnd = -1;
    for (let i4 = 0; i4 < nonHostChars.length; i4++) {
      hec = rest.indexOf(nonHostChars[i4]);
      if (hec !== -1 && (hostEnd === -1 || hec < hostEnd)) {
        hostEnd = hec;
      }
    }
    if (hostEnd === -1) {
      hostEnd = rest.length;
    }
    if (rest[hostEnd - 1] === ":") {
      hostEnd--;
    }
    const host = rest.slice(0, hostEnd);
    rest = rest.slice(hostEnd);
    this.parseHost(host);
    this.hostname = this.hostname || "";
    const ipv6Hostname = this.hostname[0] === "[" && this.hostname[this.hostname.length - 1] === "]";
    if (!ipv6Hostname) {
      const hostparts = this.hostname.split(/\./);
      for (let i4 = 0, l4 = hostparts.length; i4 < l4; i4++) {
        const part = hostparts[i4];
        if (!part) {
          continue;
        }
        if (!part.match(hostnamePartPattern)) {
          let newpart = "";
          for (let j5 = 0, k4 = part.length; j5 < k4; j5++) {
            if (part.charCodeAt(j5) > 127) {
              newpart += "x";
            } else {
              newpart += part[j5];
            }
          }
          if (!newpart.match(hostnamePartPattern)) {
            const validParts = hostparts.slice(0, i4);
            const notHost = hostparts.slice(i4 + 1);
            const bit = part.match(hostnamePartStart);
            if (bit) {
              validParts.push(bit[1]);
              notHost.unshift(bit[2]);
            }
            if (notHost.length) {
              rest = notHost.join(".") + rest;
            }
            this.hostname = validParts.join(".");
            break;
          }
        }
      }
    }
    if (this.hostname.length > hostnameMaxLen) {
      this.hostname = "";
    }
    if (ipv6Hostname) {
      this.hostname = this.hostname.substr(1, this.hostname.length - 2);
    }
  }
  const hash = rest.indexOf("#");
  if (hash !== -1) {
    this.hash = rest.substr(hash);
    rest = rest.slice(0, hash);
  }
  const qm = rest.indexOf("?");
  if (qm !== -1) {
    this.search = rest.substr(qm);
    rest = rest.slice(0, qm);
  }
  if (rest) {
    this.pathname = rest;
  }
  if (slashedProtocol[lowerProto] && this.hostname && !this.pathname) {
    this.pathname = "";
  }
  return this;
};
Url.prototype.parseHost = function(host) {
  let port = portPattern.exec(host);
  if (port) {
    port = port[0];
    if (port !== ":") {
      this.port = port.substr(1);
    }
    host = host.substr(0, host.length - port.length);
  }
  if (host) {
    this.hostname = host;
  }
};
var parse_default = urlParse;

// node_modules/uc.micro/build/index.mjs
var build_exports = {};
__export(build_exports, {
  Any: () => Any,
  Cc: () => Cc,
  Cf: () => Cf,
  P: () => P4,
  S: () => S4,
  Z: () => Z
});
var Any = /[\0-\uD7FF\uE000-\uFFFF]|[\uD800-\uDBFF][\uDC00-\uDFFF]|[\uD800-\uDBFF](?![\uDC00-\uDFFF])|(?:[^\uD800-\uDBFF]|^)[\uDC00-\uDFFF]/;
var Cc = /[\0-\x1F\x7F-\x9F]/;
var Cf = /[\xAD\u0600-\u0605\u061C\u06DD\u070F\u0890\u0891\u08E2\u180E\u200B-\u200F\u202A-\u202E\u2060-\u2064\u2066-\u206F\uFEFF\uFFF9-\uFFFB]|\uD804[\uDCBD\uDCCD]|\uD80D[\uDC30-\uDC3F]|\uD82F[\uDCA0-\uDCA3]|\uD834[\uDD73-\uDD7A]|\uDB40[\uDC01\uDC20-\uDC7F]/;
var P4 = /[!-#%-\*,-\/:;\?@\[-\]_\{\}\xA1\xA7\xAB\xB6\xB7\xBB\xBF\u037E\u0387\u055A-\u055F\u0589\u058A\u05BE\u05C0\u05C3\u05C6\u05F3\u05F4\u0609\u060A\u060C\u060D\u061B\u061D-\u061F\u066A-\u066D\u06D4\u0700-\u070D\u07F7-\u07F9\u0830-\u083E\u085E\u0964\u0965\u0970\u09FD\u0A76\u0AF0\u0C77\u0C84\u0DF4\u0E4F\u0E5A\u0E5B\u0F04-\u0F12\u0F14\u0F3A-\u0F3D\u0F85\u0FD0-\u0FD4\u0FD9\u0FDA\u104A-\u104F\u10FB\u1360-\u1368\u1400\u166E\u169B\u169C\u16EB-\u16ED\u1735\u1736\u17D4-\u17D6\u17D8-\u17DA\u1800-\u180A\u1944\u1945\u1A1E\u1A1F\u1AA0-\u1AA6\u1AA8-\u1AAD\u1B4E\u1B4F\u1B5A-\u1B60\u1B7D-\u1B7F\u1BFC-\u1BFF\u1C3B-\u1C3F\u1C7E\u1C7F\u1CC0-\u1CC7\u1CD3\u2010-\u2027\u2030-\u2043\u2045-\u2051\u2053-\u205E\u207D\u207E\u208D\u208E\u2308-\u230B\u2329\u232A\u2768-\u2775\u27C5\u27C6\u27E6-\u27EF\u2983-\u2998\u29D8-\u29DB\u29FC\u29FD\u2CF9-\u2CFC\u2CFE\u2CFF\u2D70\u2E00-\u2E2E\u2E30-\u2E4F\u2E52-\u2E5D\u3001-\u3003\u3008-\u3011\u3014-\u301F\u3030\u303D\u30A0\u30FB\uA4FE\uA4FF\uA60D-\uA60F\uA673\uA67E\uA6F2-\uA6F7\uA874-\uA877\uA8CE\uA8CF\uA8F8-\uA8FA\uA8FC\uA92E\uA92F\uA95F\uA9C1-\uA9CD\uA9DE\uA9DF\uAA5C-\uAA5F\uAADE\uAADF\uAAF0\uAAF1\uABEB\uFD3E\uFD3F\uFE10-\uFE19\uFE30-\uFE52\uFE54-\uFE61\uFE63\uFE68\uFE6A\uFE6B\uFF01-\uFF03\uFF05-\uFF0A\uFF0C-\uFF0F\uFF1A\uFF1B\uFF1F\uFF20\uFF3B-\uFF3D\uFF3F\uFF5B\uFF5D\uFF5F-\uFF65]|\uD800[\uDD00-\uDD02\uDF9F\uDFD0]|\uD801\uDD6F|\uD802[\uDC57\uDD1F\uDD3F\uDE50-\uDE58\uDE7F\uDEF0-\uDEF6\uDF39-\uDF3F\uDF99-\uDF9C]|\uD803[\uDD6E\uDEAD\uDED0\uDF55-\uDF59\uDF86-\uDF89]|\uD804[\uDC47-\uDC4D\uDCBB\uDCBC\uDCBE-\uDCC1\uDD40-\uDD43\uDD74\uDD75\uDDC5-\uDDC8\uDDCD\uDDDB\uDDDD-\uDDDF\uDE38-\uDE3D\uDEA9\uDFD4\uDFD5\uDFD7\uDFD8]|\uD805[\uDC4B-\uDC4F\uDC5A\uDC5B\uDC5D\uDCC6\uDDC1-\uDDD7\uDE41-\uDE43\uDE60-\uDE6C\uDEB9\uDF3C-\uDF3E]|\uD806[\uDC3B\uDD44-\uDD46\uDDE2\uDE3F-\uDE46\uDE9A-\uDE9C\uDE9E-\uDEA2\uDF00-\uDF09\uDFE1]|\uD807[\uDC41-\uDC45\uDC70\uDC71\uDEF7\uDEF8\uDF43-\uDF4F\uDFFF]|\uD809[\uDC70-\uDC74]|\uD80B[\uDFF1\uDFF2]|\uD81A[\uDE6E\uDE6F\uDEF5\uDF37-\uDF3B\uDF44]|\uD81B[\uDD6D-\uDD6F\uDE97-\uDE9A\uDFE2]|\uD82F\uDC9F|\uD836[\uDE87-\uDE8B]|\uD839\uDDFF|\uD83A[\uDD5E\uDD5F]/;
var S4 = /[\$\+<->\^`\|~\xA2-\xA6\xA8\xA9\xAC\xAE-\xB1\xB4\xB8\xD7\xF7\u02C2-\u02C5\u02D2-\u02DF\u02E5-\u02EB\u02ED\u02EF-\u02FF\u0375\u0384\u0385\u03F6\u0482\u058D-\u058F\u0606-\u0608\u060B\u060E\u060F\u06DE\u06E9\u06FD\u06FE\u07F6\u07FE\u07FF\u0888\u09F2\u09F3\u09FA\u09FB\u0AF1\u0B70\u0BF3-\u0BFA\u0C7F\u0D4F\u0D79\u0E3F\u0F01-\u0F03\u0F13\u0F15-\u0F17\u0F1A-\u0F1F\u0F34\u0F36\u0F38\u0FBE-\u0FC5\u0FC7-\u0FCC\u0FCE\u0FCF\u0FD5-\u0FD8\u109E\u109F\u1390-\u1399\u166D\u17DB\u1940\u19DE-\u19FF\u1B61-\u1B6A\u1B74-\u1B7C\u1FBD\u1FBF-\u1FC1\u1FCD-\u1FCF\u1FDD-\u1FDF\u1FED-\u1FEF\u1FFD\u1FFE\u2044\u2052\u207A-\u207C\u208A-\u208C\u20A0-\u20C1\u2100\u2101\u2103-\u2106\u2108\u2109\u2114\u2116-\u2118\u211E-\u2123\u2125\u2127\u2129\u212E\u213A\u213B\u2140-\u2144\u214A-\u214D\u214F\u218A\u218B\u2190-\u2307\u230C-\u2328\u232B-\u2429\u2440-\u244A\u249C-\u24E9\u2500-\u2767\u2794-\u27C4\u27C7-\u27E5\u27F0-\u2982\u2999-\u29D7\u29DC-\u29FB\u29FE-\u2B73\u2B76-\u2BFF\u2CE5-\u2CEA\u2E50\u2E51\u2E80-\u2E99\u2E9B-\u2EF3\u2F00-\u2FD5\u2FF0-\u2FFF\u3004\u3012\u3013\u3020\u3036\u3037\u303E\u303F\u309B\u309C\u3190\u3191\u3196-\u319F\u31C0-\u31E5\u31EF\u3200-\u321E\u322A-\u3247\u3250\u3260-\u327F\u328A-\u32B0\u32C0-\u33FF\u4DC0-\u4DFF\uA490-\uA4C6\uA700-\uA716\uA720\uA721\uA789\uA78A\uA828-\uA82B\uA836-\uA839\uAA77-\uAA79\uAB5B\uAB6A\uAB6B\uFB29\uFBB2-\uFBD2\uFD40-\uFD4F\uFD90\uFD91\uFDC8-\uFDCF\uFDFC-\uFDFF\uFE62\uFE64-\uFE66\uFE69\uFF04\uFF0B\uFF1C-\uFF1E\uFF3E\uFF40\uFF5C\uFF5E\uFFE0-\uFFE6\uFFE8-\uFFEE\uFFFC\uFFFD]|\uD800[\uDD37-\uDD3F\uDD79-\uDD89\uDD8C-\uDD8E\uDD90-\uDD9C\uDDA0\uDDD0-\uDDFC]|\uD802[\uDC77\uDC78\uDEC8]|\uD803[\uDD8E\uDD8F\uDED1-\uDED8]|\uD805\uDF3F|\uD807[\uDFD5-\uDFF1]|\uD81A[\uDF3C-\uDF3F\uDF45]|\uD82F\uDC9C|\uD833[\uDC00-\uDCEF\uDCFA-\uDCFC\uDD00-\uDEB3\uDEBA-\uDED0\uDEE0-\uDEF0\uDF50-\uDFC3]|\uD834[\uDC00-\uDCF5\uDD00-\uDD26\uDD29-\uDD64\uDD6A-\uDD6C\uDD83\uDD84\uDD8C-\uDDA9\uDDAE-\uDDEA\uDE00-\uDE41\uDE45\uDF00-\uDF56]|\uD835[\uDEC1\uDEDB\uDEFB\uDF15\uDF35\uDF4F\uDF6F\uDF89\uDFA9\uDFC3]|\uD836[\uDC00-\uDDFF\uDE37-\uDE3A\uDE6D-\uDE74\uDE76-\uDE83\uDE85\uDE86]|\uD838[\uDD4F\uDEFF]|\uD83B[\uDCAC\uDCB0\uDD2E\uDEF0\uDEF1]|\uD83C[\uDC00-\uDC2B\uDC30-\uDC93\uDCA0-\uDCAE\uDCB1-\uDCBF\uDCC1-\uDCCF\uDCD1-\uDCF5\uDD0D-\uDDAD\uDDE6-\uDE02\uDE10-\uDE3B\uDE40-\uDE48\uDE50\uDE51\uDE60-\uDE65\uDF00-\uDFFF]|\uD83D[\uDC00-\uDED8\uDEDC-\uDEEC\uDEF0-\uDEFC\uDF00-\uDFD9\uDFE0-\uDFEB\uDFF0]|\uD83E[\uDC00-\uDC0B\uDC10-\uDC47\uDC50-\uDC59\uDC60-\uDC87\uDC90-\uDCAD\uDCB0-\uDCBB\uDCC0\uDCC1\uDCD0-\uDCD8\uDD00-\uDE57\uDE60-\uDE6D\uDE70-\uDE7C\uDE80-\uDE8A\uDE8E-\uDEC6\uDEC8\uDECD-\uDEDC\uDEDF-\uDEEA\uDEEF-\uDEF8\uDF00-\uDF92\uDF94-\uDFEF\uDFFA]/;
var Z = /[ \xA0\u1680\u2000-\u200A\u2028\u2029\u202F\u205F\u3000]/;

// node_modules/entities/dist/decode-codepoint.js
var c1 = [
  8364,
  0,
  8218,
  402,
  8222,
  8230,
  8224,
  8225,
  710,
  8240,
  352,
  8249,
  338,
  0,
  381,
  0,
  0,
  8216,
  8217,
  8220,
  8221,
  8226,
  8211,
  8212,
  732,
  8482,
  353,
  8250,
  339,
  0,
  382,
  376
];
function isInvalidCodePoint(codePoint) {
  return codePoint === 0 || codePoint >= 55296 && codePoint <= 57343 || codePoint > 1114111;
}
function replaceCodePoint(codePoint) {
  if (isInvalidCodePoint(codePoint)) {
    return 65533;
  }
  if (codePoint >= 128 && codePoint <= 159) {
    return c1[codePoint - 128] || codePoint;
  }
  return codePoint;
}
function codePointToString(codePoint) {
  return codePoint - 1 >>> 0 < 127 || codePoint - 160 >>> 0 < 55136 ? String.fromCharCode(codePoint) : String.fromCodePoint(replaceCodePoint(codePoint));
}

// node_modules/entities/dist/internal/decode-shared.js
var BASE91_INVERSE = /* @__PURE__ */ (() => {
  const table2 = new Uint8Array(127);
  let code3 = 0;
  for (let char = 33; char <= 126; char++) {
    if (char !== 34 && char !== 36 && char !== 92) {
      table2[char] = code3++;
    }
  }
  return table2;
})();
function decodeTrieDict(input, resultLength, atomCount, dict1AtomCount, ngramCount, dictSize) {
  const base2 = 91;
  const inputLength = input.length;
  const twoCharBias = dictSize * (base2 - 1);
  let pos = 0;
  const readSlotCode = () => {
    const c12 = BASE91_INVERSE[input.charCodeAt(pos++)];
    return c12 < dictSize ? c12 : c12 * base2 - twoCharBias + BASE91_INVERSE[input.charCodeAt(pos++)];
  };
  const dict2AtomCount = atomCount - dict1AtomCount;
  const slotCount = atomCount + ngramCount;
  const single = new Int32Array(slotCount);
  single.fill(-1, dict1AtomCount, dictSize);
  single.fill(-1, dictSize + dict2AtomCount, slotCount);
  const start2 = new Int32Array(slotCount);
  const length = new Int32Array(slotCount);
  function decodeDelta(count, off) {
    let previous = 0;
    let slot = off;
    const end = off + count;
    while (slot < end) {
      const code3 = BASE91_INVERSE[input.charCodeAt(pos++)];
      if (code3 < 89) {
        previous += code3;
        single[slot++] = previous;
      } else if (code3 === 89) {
        let runLength = BASE91_INVERSE[input.charCodeAt(pos++)] + 2;
        while (runLength--)
          single[slot++] = ++previous;
      } else {
        const next = BASE91_INVERSE[input.charCodeAt(pos++)];
        previous += 89 + // eslint-disable-next-line unicorn/prefer-minimal-ternary -- branches read a different number of side-effecting input bytes
        (next < 90 ? next * base2 + BASE91_INVERSE[input.charCodeAt(pos++)] : BASE91_INVERSE[input.charCodeAt(pos++)] * 8281 + BASE91_INVERSE[input.charCodeAt(pos++)] * base2 + BASE91_INVERSE[input.charCodeAt(pos++)]);
        single[slot++] = previous;
      }
    }
  }
  decodeDelta(dict1AtomCount, 0);
  decodeDelta(dict2AtomCount, dictSize);
  const references2 = new Int32Array(ngramCount * 2);
  let poolSize = 0;
  let ngramIndex = 0;
  function readNgramReferences(count, startSlot) {
    for (let index = 0; index < count; index++) {
      const slot = startSlot + index;
      const a5 = readSlotCode();
      const b3 = readSlotCode();
      references2[ngramIndex * 2] = a5;
      references2[ngramIndex * 2 + 1] = b3;
      ngramIndex += 1;
      start2[slot] = poolSize;
      const entryLength = (single[a5] < 0 ? length[a5] : 1) + (single[b3] < 0 ? length[b3] : 1);
      length[slot] = entryLength;
      poolSize += entryLength;
    }
  }
  readNgramReferences(ngramCount - dictSize + dict1AtomCount, dictSize + dict2AtomCount);
  readNgramReferences(dictSize - dict1AtomCount, dict1AtomCount);
  const pool = new Uint16Array(poolSize);
  let write = 0;
  for (let index = 0; index < ngramIndex; index++) {
    for (let half = 0; half < 2; half++) {
      const source = references2[index * 2 + half];
      const value = single[source];
      if (value < 0) {
        let read3 = start2[source];
        const readEnd = read3 + length[source];
        while (read3 < readEnd)
          pool[write++] = pool[read3++];
      } else {
        pool[write++] = value;
      }
    }
  }
  const out = new Uint16Array(resultLength);
  let outIndex = 0;
  while (pos < inputLength) {
    let slot = BASE91_INVERSE[input.charCodeAt(pos++)];
    if (slot >= dictSize) {
      slot = slot * base2 - twoCharBias + BASE91_INVERSE[input.charCodeAt(pos++)];
    }
    const value = single[slot];
    if (value < 0) {
      let read3 = start2[slot];
      const readEnd = read3 + length[slot];
      while (read3 < readEnd)
        out[outIndex++] = pool[read3++];
    } else {
      out[outIndex++] = value;
    }
  }
  return out;
}

// node_modules/entities/dist/generated/decode-data-html.js
var htmlDecodeTree = /* @__PURE__ */ decodeTrieDict("!}.&u%}'&}*'~!6*)%&,~!J~!J~%L~y<~!R,~~%Lu~~#GD~~#|)1#%}^%}2%+#.##%##%}&%##%'#%##&%#%#'%#&#%#&#'#%%#&#%##%#)%''%&%#%#'%#%%#%%}%%%#%#&(23#%%#&-%0%('1#(##%#'##+%'*.:1}#%#6-+(%'%%#%%%}#L'2351&('%}&/N'(0(/*-%(%%}#'+&T%7.2}#&%&#%#36/5##%&%%#&#%%#))2%%##%&&'0~!#*+&'%1~!%).'3q?&%'1~!.##%6(~!+%%%(Gw'rT~!E#<nA%#jZ~!H%(~!42##~!*31&~!G%U~#)5~#`3~!J~!Z~%]~%Y~%C~!q~!u~#kz~%#~!6'~!D~!U~!?~#T~!c%~!G#'~%7|~!G~!J~!G&~#pb~(Df}#%}*&}#%##%##%##&#-}&'#'&%#.++}%mI,#,@&(}*%}*'%&##&#%##%}&0}#.},U},%}+%}&%}#%##&}B%(}(%}+%)})%##%#&}&%##%&}<%}>%#%&}*%}(%}9%}/%})%}*%}*%}?&}&%}3%}&*#%})%#%#)}#&#-#+*%E%%'%'#%}#*V##&##I}#&&##%&%#&&Qf%%))w/0+&%#(#.%-''''++++7}>%4'',##1,#%#&%##&#'##&#*#9)%&%}#*}%,#+P(%A&%#'&##wSD',9E00#y#@}(+}&%&>~!#~!X}#*}(&&}(&}(,%}%&#+&}#&}I%#%}%)#(},'%#*}4%%#%}(''}#/##(##),%-##%%)#&}(.}&%#&}%%}*&#%},&&}&%}#%*'#%})%}D&}&%}-&}6&#&}-,%}#%})-(~+`~,=?~I9'9%~!,#%})%})%}@%}?%}(~!?~#<~#pP~#BG~#=1#%K+~#?#~%;)~#A~#mF1~#A'~'X%'~#lR~#N~'N~#r~#m#-~#i'?%#'%~#B%##%,%#~#_%#0%~#]732~,w~2+#:&#%&'0%&>%}#>##F+)#%&&#(+_}4&}-%}(&}@&}O7Fdf0@+/v4}&WU##&/0#&'('B#%}.%}'+#%}#%%&#&%#%##+#&#)#6#'#.},%}c%},%#%##%&#&%#&~#>'*-.%##%##%}#%%}%'~#)D1}#%*&~#_%%'(~#S2%'.}#~#=##*'*-%}&'%'##&&~'E%.#&~#M4}%%##&'%#~#O1##%&#'+~#<B%##%%'%+~#;#@%}#&%#&&%#(~#H1}'%'##&&~#?A}&'~#D#%32}'&&&&~#[}'(#%}'~#;C})&}%%#%~#=&%,3}%'(#%%~#^'#&&)#%'~#Y%-~#d-%'~#^%%&#&&&}#~#b~2t*&'~&(~&@~0%~e~3}%*''0})&}+~!9##-}#%-hD*)1fC#%/&/fB#40~!+#)*4~!+~!K'&:~!/*7~!.#~!H~!L':~%x&~!H#~!*~%1~!I#~!+A~#p'~!F~~#-#~,,(~.Z~!V~%;'B'mq-W~!N~%I%#&&#&}#%},%%}'%}+X#%}#&}(%}'%}<%}#%}%%'}'%}:~![)9@~%>~#UA%-%##&~!C%~!-.9:~!1~!-^2/:a~!y,D*J#-5)/4~%23,~#G~!L1~!0X3`~!2+~!!0-~&E~!W~!o,>Y&]~%cZx_&~#O*9#A#'#+I'%#)~!0B*-5A+-((F&*M#)(-7-5+'-3a5Vi~!Y~!?+[)%3),ERHm~!+:D,VG.+)?fB%%*(%)'(#&80%1'8`K8?`+'Z#&O&'H5#*9)A%%5&3))0%39+.*7#()&&*=4@**L)<'_&*+..;(#*+)./&0#3)%')-8(4ixD(&.}%,('aI:,)%,k2231T)I'#/-W7,/'Q#.'Y24+h')37</31&83##&0#),H(?'&?/1##%#&&#%''-%&&&#(&''&#.-'%#%%(,')*'&#&#'##%(%(#%('#&##%%%%('%#%#%%#%#&%##h>w+v<ayvyvcg.uuhKr}g/v|g>u9i[~>g5uI~=RvdwEg;v/g;uk!!TTSx]@RT!U!#!@VBRUU!'UTe-d0c`e&gSdicedFcrdTaqb.kYcAohdYd@a3e+d}dMdtd.aJ#bqcK`dle/e.e'dwdPdodddjbEb}ogd^ofdpduc6j?l%d{drdqc)d7bacOdQ%T#Y)X.sR[yH>6Vyv3[xwLu>vo'!*.[yBacahoj>6Rew3[xqdZa#!a&#^(X-[yG>6Vyu3[xvg3sEr|g.u/Ri9db0T#^(Xa)!-[y;>6Vylg4wKs{JwNZt3@3r=c4Z([xlg;wKt!cpq's@v7A'*a(a+!-a#[y<3Dt?3Dt'>6Vym3[xmg9rxsNJwLZt4~?r?db1T#`-!(Xa,!0[yS>6Vz%NuQs.g4wKtnJwNZtS@3r>c4Z([y%g;wKtrdga8!a(!#&T*Y-Xa#!a0<or[yc3Dtq>6Vz43[y3JwNZtf@3s!Ju}!%Dti:pm3c_%X#tjB5pkd6q!r]u?voC'*-a.a2!0a&a+[yI3DtI3Ds~3DtH>6Vyw3[xx;:s#~<5pKJwNZtE@3r~d`a)!a2T#a.(!+U.X1[yT3Dt`3Dtv>6Vz&3[y&g9rxwzcxstPu.<rAJwLZtT~?r@dZa%!a.&^*Za(/Reu[ya>6Vz23[y1g3sEr}wkg{NuQRg{ci(U#5@b`~,cg#U(2WnH5wugcRh7dX#T(Y,a'Ta!!a,[yZ<]mj>6Vz,3[y+Pv#5ReZKu+=,%!H}7ABwkaS?Rh:BcW(X#<]mrj:ubv/ARekdg%!(!a.*Ta(Y.X1!#sP>Rl*Dt6[y>>6Vyo3Wf*jOvuumvuRgRJuq*!:9<B@bX~3jVv&v@s@5Re[d/rQt{uAvo&a&a*)a2!,0Wf!3Dt0=Bs'>6Re}3[xy~<5s%JwJZt1~Gs)c;&!#2sJkNuXvzq7rxu,Re8dka4!a8(aEZ+a@Y.X1Xa)[yd=Bs(3DtP>6Vz53[y4cX#X&Re:avRe9~<5s&JwJZtQ~Gs*i^rzvdRg+Jv{%!2sbB@bX}kdga,!Za?&^*T1/!a'Dt+[y6>6Vyf3Wf%g/u;s4hGu6?Rh-JvZ,!c%#&RoX54Rivj7uyvf8RgTKvZB%*!2sGh<vu5Rgq<=C::9bb~#dZ#T&Ta6Y.X*Dt>[y93Wf)coZ(T,6VyifluvRgC@95@B@bX~/hFu34cC#T,k/unq8w8Q5RkUklwQuzunq8w8Q5Rk8d/rJu?v8w9)-&!a0a;a&aIWejg3sEr/h1s<DtDJvyZqY5aws3Jvy!&Wei~Hr1:au5@Bag>23E~5c:Z&bX};kKv?w&unuVu5Rjc;>bs)#~@:Rh.=ay<a]C;b`}Vd6s/t{uAvoaxa()!a,a7%-a#a2Dt,[yF2Wo[>6Vyt3[xuNuPRi&NuPwpi#RoWh?vf8Ri%Jv]!%Ri:KvxD!.'2WeAjZu`q9rxu,Re7woeAg-unLq(qA_/*2Wg_g3u5q^9:4E}/jTrxrzv=Wkkd~0UX#^^Xa-a1a5T&a=U1a'*aEa]!a*aPaA-adok[y54Rn>;:p3~Dp5g9rpsFNvZqjg3uJp4~<5p0Pw;5qlJwNZt*@3p1Pw:5p/Ou!5p2JvG'!6Vye=<qnJvh_[xhg3v,Rh3kOwOw-sDuev/Re^dha[a%!%!a+#Ta7)-5TaCaO!aka!a)sf[yb2>Rl!9ARiq5E}Qg=ucRkBE|oJrJ_@Wk~@Wk{JrJ_@Wk|@WkyJrJ_@Wk}@WkzJvO_[y2g-vMRmiKuYC!)&>Ri;>Ri<@3RkNc](X#@9Rk=g5vuRmhKvDB!+'=]meg3u4Rmgd)#Y'Vz3CARmfd`a+!%T'!+#Ta1Ta6TaM-sTDt9[yA9sYd'%Y#s[[xpj:ueunaXRgEjRq,v-vuqdd2'`#6Rev<32@5>:2<E}5xIo9a*X#Y(;5RePJvD_g>vyRgNj8w)v8<wggs:RgXiZt|vjx,hSq3ah!-(~@:Ro/Ou!5RhWj^v(pyw8unRhUdx-UY#^Ua.a3a70!)%UX1TaDa)'omRiRRhE[y:3Dsz=Br,>6Vyj3[xkg6ruwjcqsrPw;5r*Ku]D'Zt-@3r(~?r.i[vwv]dU1a--U#`a4(g/vsRhPOu!5RhLj:rmu9Wo!~@:wdh@g/vsRiTjXuvvNr}:RhBj^v(pyw8unRn]dz1UYa'a+^Y(!aETZalaRY.Ta?a4[yDJw1!#qLsW>6Vyrfzq-pLflpwRe|Js>%!Dt@3Dt&Jvy_[xs~HrnjMuwpsw'RecKu+D#'!t<~Grl~?rjg5u-x,gwp{ah!-(~@:Rg~Ou!5Rh'jXuvvNr}:Rh#cW#X/c;&!#2sLi[v7u7RgpJv)(!iLrxu,Re6j7v@s@5Se[e7d`aW!Za(a`T.a#!a3!&aDa-!9)Dt_=6s+3[x~~DR|h~DS6avhGun5RkZj3w)v-]mkKunB!&*]kb97R|i<ARk<c:Z(6Vy}Juh'!wziMRoS:F|vkLuauJv5vtvQRh1d='T+Y#VyO~DR|jcF#T'7R|g97R|kJv3'!ay<Rj,Jvh&!:ReXcsa6*a+#a#_aIRf9aLRf?c,Z&Rf5Rf7c.Z&Rf;Rf>cQ#%T'p-Rf8Rf=ct#%'(*!,p,Rf4p+Rf6Rf:Rf<d~'Ua%U*^UYa(!a,-!#a4YaTalaEX0a8a<Weo3Dt/3Dsx=Br93Wen~Dr;~<5p<JwNZt2@3p=Pw:5p;Ou!5r3c7&!#:p>3Ds}KvGB)_6Vyk2sM=<r7x'eovA(!hFu1ARf}cV#X&@r5j6rvwQa^Rf3c=Za'wkghJv__g;unRggA53B9=b^}%j6uduo5Jq;!(hIv%2Re`Ou4ARe_e%a#^^^Xa&!a*a2!&a6YaP!*ad!#a:aE/5Rn?[y@>6Vyp;:pE~DrY~<5pBJwNZt8@3pCh=rt3rWPw:5pAJup_[xoNuPpF9c!#'45pD5ARn)d8#X'X*3@rU72s]h>v<<sSjJpqvewOJq/(!hNw'5ReBk0s2u3w/w'5ReE5@Jq.!a+JQ!&WeU23d(#Y&RjG5]jBk!u7w&u0udARjEe#+^^^Ub#!a2/a`Z(agT1!a-a;|@TaG!aS[yV=Re~fow'RguNuPRe?bz#'>RoUWeL>:Cbb|?JwPZtVg6ruRmzJvD'!6Vz(g/vmRh~Jvy_[y(g9voRgyx*cy(#2>Ri2B9b]~9kIw9u7rluJu3Rg]dI#a%UY'@=p%CAx.gQZ&RhwwygtRm{x5g_Z'+ABqR9Woa=Bp&dV#^*Xa'!&@o{g4v]Rk;Jv{!%Rk[wkkiA5RkiwwfUB=x,fUuqC&*!>RfTg8v0RfV~ARfSd;rJsAuAv9wR'ae+/aO!a@aza/a#[yQ@Wg!2Wemg3sEr0JvB_g>uvReWg2v+Re=KupB_+[y!2AbY~-~Hr2AJwD!(h<~El>h<~El?Kun@+_:9b`}Kg-v/Ri3g;vtwyk_9]k_d=&T#*U.6qh@Ab`|K9:H|CJv[!&3Dtex'fDwC%!Rf[9WlMd[(^X,!a%Z06Vz!@WgBg=v~Rgvg,QRe@awd,#Y+jTv|Q~EfWj]uNr|~FRfXdy#Y&^Ua%!aO.!(a)Ua;=!a@aKap!a-,a!Ta]a[rSa]p?[y82sK=Bq~;:p:~<5p8Pw:5p7d'#Y'Wf(;RnRi[u4w&RgJJvG'!6Vyh=<r#ijuuv/sIKuYD'ZtG@3p9~Gr&d2#`(g<vtRgFj`u5w&rqpxRf2CJuY!+:wfnTOu!5Rg}jNs1ucv&RfwJvA!&3@q|BDcC#T,k/unq8w8Q5RkTklwQuzunq8w8Q5Rk9dga#!a'!a=#a0!:+Tb*b@aO.a4!aba8aFJv^}?!VyR~Dr<g;u%Rn.~<5p[x'e`wNZtR@3p]Pw:5pZhNvjBp.woe_g5u-r4JwF!%DtO3:ooc7&!#:p^3DtpLuGw(!+%)Dtk6Vz#2sd=<r8d'#Y([y#<x3gJt`w@!)%}MRiowzikRij=]ilxAf3,U(#B2Rf#g0v-Rm[ck{`U#]giKv3>)!&6Ri154s,KuGB_%@r68r:dJ|t`#X(9<E|u2@H|rx3gJu?w'!+'1Nu7Reg4=H~+9<wxgY95Rm]xLggZ-`(X}U2:Ri4h<uOawRmsJv__5@bb{jbV~3dka#a'a]!,#a+U=a>b6a3b%!/aKa/)!arwve^VyJ;:pR~DpTg3uJpS~<5pOPw;5qmPw:5pNOu!5pQJvG'!6Vyx=<qoJvA!{~Jup!%@qk7Rn/KvyD!}''[xz;>wkh'?Rh,x8gyt`w5D!&),(SgyccRgztJ@3pPB5p#d'(Y#<]mmifubw&RgoJvE&!82s^JvF&!8Rf,ADb]~;x=h'rNu]vK!,%'*0RnORh)4Rh*AqQg-vaRnNg;wHwkh'ba~4cE#Ta*x3gctyw@'!+%RnFRnD<4Rn@hFvK5RnCxWg[#`&a0Ua()`1Rm75Rg[c]%X#qi8Rg^NvdRj>BwzgZauwji7Rm6A4wgg]d1#&(*,.0a#Rm;Rm<Rm=Rm>Rm?Rm@RmARmBe%#^^^Xaea?aC/b+(,!a+a#!a/!>a&Ta<aKbD!2wphBRnk[yPw}hE|.=Br-3Dtm>6Vy~g6urRf.x,hPrNav!%'RnqRo%Ro#Nu;q[Pw;5r+JwNZtM@3r)d'#Y'Weh;xChL#`&RnmRnoKu}>%(!Rne~Bs-;2wjcussJv+'!aYSO}6@B<5?ba~8LrNvj!.%*ROwungw~ng~:9;Ri^>wtnig;wHRnixDh@|(UZ.x1h@|)!#:2<H|*xHn]#-UX'3Ro)z=iT}6ARns=Bwsn_wpnaRncw]aR(#UXa&Ua*a/=]iPd'#Y&Ro'WnXf{QRm2hNvj]nZd`'T~&1`{|`#9b]{}c:'!#Wl{>@=be}]?cl{{U#:5Abb}Jds#^YaF!a*b4a#a3aPa>&Tb!bH!*a_!Eau?/a&RjY<]gj>6Vz*;:pe~DrZg,QRj1JwNZtX@wihspcJvZ&!VyX9WmOJu|!|N2WmHJvh&!]ht~Bpbcn&T(!#RmQ<s7Nu;padH#X'`+WmJ@>RmKCARhnKup=!)&Wf+:RhqNuPpf9c!#'45pd5AwghpARn(Ls@w!%,)!RmP@Wfe<E|IJva!&WmNg8vsRmLd`*.`#Y'Xa!axRn*]hrA8Rhug5s@rXg8u!RmMd8#X'X*3@rV72smdI*#UY&RmICARho~GsgxVgd)Ta'U-Y&Xa!T#RnEWnA@Wffg1uDRi0hFvK5RnBxGnG&#`%owp)@wsf+bX}Ze-*1!a*^^^Ua|!#a.aq&Ya2!a>.a6!a:aO`aJDtL[y`@Wg#>6Vz12@wzoYRoZNuPRi!NuPRhzg=ucRi,@=b`{Yg=ucRi-ACJvB!&Sh[ebSh]ebi`wUuFRm4Jw2_[y0JvB!.<Ju(!&SoG}6Shd}6<Ju(!&SoH}6She}6Kur@._g5vHRieJvx!{L2G{Kx6gd'T#?Rh82Wi5cZ#X(g1w)Rm5dW-Y(Ta#!a)!#aYa=wnfE=su2>>bU{0j9udv:<svj8uQv-7RgHdE%#^'sq9sp=>Bb_{TJv`!&g/r|snj6v(us5d,#Y(56H}[978H}]Jw5!&g1rushJvB!+j;v{u5?zDhd}6}bj;v{u5?zDhe}6}ce*#`(^^^a[aea!=!a6a*aoXb1a.!aAbL!b>,b'aL!aV@Wf|2Wlg3[y/JwNZt^@3piPw:5pgJunZou3@rsJva&!Vy_g<v~Rm#JvG'!6Vz0=<r{Ju{%!:pj@WfsiXuJu3Rm:JvZ&!WfA~Bph@c4Z&Dtwax5rubx(#:awRk1@d,#Y&RfjRfid1#,Y(@Wfp2Wlrg5s@ryKu[@!,'=]ig9wlk?Rk>g5u-rqJvy'!@9RkQcH(T#=>Ri~@<wkj(Wj(KuZB*!&<7rw@9RkRcH(T#=>Ri}@<wkj)Wj)dg(Ta2Xa9X#`-!a*CARhg@@=I}d9x;c~#X%so=<sj>2@@=aybb}XjWv0Q~EfEj3vLv;<d,#Y(56H}`978H}_dgaPaFa'a/!#a3Y0a_a;a|!1(a7-[yE3[xt;:pJNvZrrg3uJrvJwNZt=@3pIh=rt3rxPw:5pGOu!5rpJvG'!6Vys=<rz@c4Z&Dt(ax5rtJvZ!&~BpH@wsfNg-vaRlNci*U#=<wei<F}a5@Jq.!a*JQ!%@qZ23d(#Y&RjH5]jCk!u7w&u0udARjFd/prq=tyvpaEa(a:.!a1aZ(@@=I}:9wpd%=<sX55w_h}@@=I{t=ay<aU@@=I}T=ay<2@@=I})?C9:9au@9Cb]}DP~=x-fAZ(2Wl1=ay<aU@@=I}>5@d##Y+jTv|vV~EfFj]uNpn~FRfGdgaK!Z2&!a8a-Tb({E!acTbM*!a(DtY[yYd'%Y#sl[y*hHvh>Re5x2c{Z}.j4uCvcawRiMd+#X+_x&d!},<5RkX;2Hzw@x,gavfB-!{CcF&T#Roe;RodwWbBg5urRgaKvHC*_6Vz+<4opieuew&Rmq@d]&Y)X,T#X0Rh}<BqP=4qS9:ReMg/ujReNJw0!/<Jui%!bd{kawwnemRelAxUa?a3#*.&UX(Ya+a/RhvRnQ<o}9Wmtd-#Y&RgSRmw9;Rmxay=Rmyg-vaRmuxEhSrNu,v-voC!%(aR.a(a7+1Ro1>Ro5CE{A9b]{@;5x#eO{:g;urRi+KrNA!%(Ro3>Ro79;Ri_Ku@>{;&!x%gX|{KunA_+g5QRj/g3u5Rj#g>uERj%wio/xRhS&!,!#^1U}wba{8>>@=be}qC@:D5ba{7Ku+A&!}x?ba}t>>@=be}se(aA^^^Uat!b0#{pa+awUazbGa#aLb9bgaWac'a5TbS=Br!d1#`%scp_Jvl!#rT>Re0JvX&!VyN=H{Fcm#U&:pY=ReaJv2&!]h0=]nUJvG'!6Vy|=<r%JrM_=]h2@Wlud'#)U'Wf'b]{i=]h/Jvh!&~BpWg=v]RnMx+ny#'Nu;pVwjnu=]nwxJnx,T#`&Reqwjnt=]nvieu9vrRjLLuYwP(#+!th@wih5pX~Gr'g5v/Rh4KunA'!-CARnP@wwiN:Rm_9x'cvw>!|l=<saKvAA!0&3@q}>w^e1bp#&Re2Re3BDx7gH#T|f5H|eKuZ>!%(:qNAH{]Jv6!+3B2B9=b^{X<5<B92:E{ZLvhwA(a;a%!igQuyRmad+#Y}m@3Rh5d8#X'X*:AqUAHzmaxwbh<aXRnVcF}RT#Nw&cj#U(BWnug/vsRntdka)(a3+.Zb7aYYan1!bVa@Xa}[y^@b[{G=H{+hFu73Rj&Pv#5ReQcK%T#sig1v{Rj'Ku+D#'!t]~Grm~?rkKuMB!01d5#`'Vy.ta3Dtu~Hroc8#'{^45s85AwZbP&!#Rn!wghxWn#KvEA!)&2RlA2RlBx:h|#(T,=]j09Wobz>x]z/@awRoTd+#Y(az]hFhCrm4d,#Y+jTv|Q~EfMj]uNr|~FRfOdCa!Xa9_X#@<plJvf!%b`{(9;Rgwc;.!#2x7cw#T|UDb]|T5Ju={(!=@E{&Jv)&!Ab`{'awJvf!~*>>@=be{#KuY>!+&4Ezyi[ugv&RjIdea+T)#UXa&T-T&a!Rh9auRmW=]kLg5vuRn+g3u4Rn-Ow6ARn,hHus5xNk?#UX(U~)/g8v0RkD~AwkkF?Ri.OuNBwkkA?Ri/d|a2`a*^UYa.!aBTZaTa'Xa;!(!2!-a#b2[yC>6Vyq3[xr2Wi?g1rusVh%s?DtF~<5rbJs;%!DtBfswKtCj[uvuSsEu3RgVx3o:u+wN'*Zt;@3rd~Grh~?rfg8w)Lq)qE&-a%!>bI|`jWv0vV~EfCjTv|vV~Ef@j]uNpn~FRfBcK#T']gWNu7x,k7q4ai(0!hHv8<RhmkMu9vrsBuev/RhlCJvB!,g<v{wchh~@:Rhji[vrv{wchi~@:RhkdS&a5UY#Ta!RgPwwiI5BwciI~@:Rh`x'iJvj'!5]iJPu8Bwch]~@:Rhach)U#h3rp]gLh@t|Ax,hTq3ah!-(~@:Ro0Ou!5RhXj^v(pyw8unRhVd|)`,^UYas!a?/a2Z'a^Ta{Tb7Ta(a#!a,Wf&9sZ3DtAadamov=Bqt3[xig8vsRm~>waiL2b`{QJv*_Ouv2qgj<v]v2BqfdR'X*X#Y-@3qr~Gqv~?p6hHv-]glPup5Lq+q?_%*b_{qF{n9b^{rOu4ARhpKvCD!+&~Bqp:5Dbb}nwoiKl&unuTuBv]v+ueunaXRf0=Jvh!0nKufu8v1w&w7q%w&uHrz:Rgnj5w,uxDJq/(!hNw'5ReCk0s2u3w/w'5ReFd>Za&!*UaA=<wkgsRnSJv^!%Refifw3vyRgOKu_B'!,<]gkiiu:w&Rh<=C@a^<B57@2F{[<B5@aW:=3away9A5aW=<B=C@a^<B57@2F{Ie-#`(^^^bCara.b8aza6!/bZ,!adTbnTbOb+aFaS!aAT9@Wf~2Wli3Dtl2@d,#Y&RfnRfmJwJZtN~GqyJva&!VyMg<v~Rm%iXuJu3Rm9Jv[_=]ih9wlkDRkCd1#`(@Wg>2Wls3cH#T(@<Rj*=>Ri|b~'#23s9h<~El.d'#Y&Dtxi^rzvdRl#d*#U%(o|B2s`hJwSaxRmDKv4B&!1:Rmdd5#`'Vx}to~Hq{x'f1v3(!BA5ba|bJv_&!Wfug1v]ReIdO+U/Y#&G}-8wze=Rh{g1v]ReHg/uQRf/by#)ibQwERl/cH#T(@<Rj+=>Ri{cNu+vlax-!(#a0qa9<Rii2;;bU{H;x<i=&X#Rk`<4wwi=C9H~8xAI(Y#<azRi@45wXI<B9;5bb~7dL(X#Xa(+!aL6Vy{g5QqOau:5au2@ay547EzbxOcU(UX-T#Ta#:Cbb|A?wjh/b_|SOw6ARgtihr}u7Rhy<d1#T)X1@@=I|~=ay<2@@=aybb}Sj3vLv;<d,#Y(56H}A978H}@dGpvs@uAu`vcw9*!aFa+ai%(b!aXa8.a?a[ozWey=sU2@G}Nch&U#Rf_WexKu+D#'!t:~Gr`~?r^j]uNr|~FRg*j^psurwJt|RmcKv)@&!)7Rkv~Br[@wxfO:Rl3co#U'6Rezj_q#vIuavjRltwzeyh@vr5JqD0!>aY?C9:9au@9Cb]}9cl#U*5;5<H||jbuus1ucv&Rfvg1v~d/pppzqFr^a--a~!aMat1(hFv;Wiz@@=Izoj5uuv-7Rix~Cw`fk2WlVcZ#X,k)u3vWs@u2]ktg;wEx'fBq(_2Wg/jTv|vV~EfoJv]!15x'hzqG!(P~EfU~CRl_j6v(us5x4i-#T(2WmZ?C2F|d>Kq<aj1!*jTqIsBv=Wl`~Cw`fi2WlWj`v0u*~>RlR=c>Z,k#u3vWs@u2]kr<c1Z+jTqIsBv=Wla~Cw`fm2WlXdmb3!a{(arZa`bkTa%TbQTa-a9+c'!aM!/[yL=Bqug.w'RifhFvyDRj.g>vgwyk^9]k^Jv3_@WfbAARkhJw2_[x|JvB_wkoIRoKwkoJRoLd'(Y#<]gm=<9<H|yd'%_X#skDtb3awwqkgNulRkgdB#^',9:p'hJwSaxRmEBwVb8@4=H|qLu+w50&!)@3qs~?pU>Awwn;;Rn=c:Z'ARn<=<qwKvC@!/&~BqqJv6!&]eVb^z^xRge'/a%+^`#Sge}6<4Rn3=]n0Pw2>Rn8Jw0!&>Rn:>Rn6cY#a7+!a&=<wkaNw~h3z_c5Z{=wjh#=]nLKv^D!&)Vyz=bW|swYb<WetcG#T(2wxa@qVx@gD#Y&b^|V5JwG&!5bb|pg/w&RgD@x=kHs=uAvn!a%%/'+RmSRh694Ro`g-vaRmRhHv-]mlxCcS#`&ba~.5cD#Ta)P~=d,#Y(56H{>978H{Dd_#{2^Y%_+qbbb{6g3sERhsbU{?dfa.,`a(Xa<!aiX#(55RiG54RiHcI#T'WiU3RiVNvdwtfcRlKNvdd,#Y&RlHRlExQgf.1*^T'X#Sgf}6Wn4=]hfPrk>Rn7Jw0!&>Rn5>Rn9Lunw?&a2!,5<oq@@wqfdRlJj5Q~=d,#Y(~ARfcOuN]fdDKw;ay(}i!547E}j?cI#T(@5bV}iCbV}hdv(^^Tb?a40,b##Tbo!a*bR!a<b|a/!aKai!aU[yK=]o^g:v>ReGJwPZtK<7Rh+h<~El,Pv#5ReR@awwxjCg,ulRjDJv6&!]j!z?aQeeg>w=Sh<eeJw;!&axEzOg,Qosc!#*:wkeJ]eJ>x'h-u(!%Ro.w~h.zPdNZ(X,Ya![x{;9ReY;wkgxRiF:x?ap#Y&RmUg<s2Rkod]+UY0TZ'!a&A9sw<=bczLNvuw{gqzNhJwSaxRmCKuLay!#&s_Rf-55b^{uJvZa!!c%#(55Ri654wmiu5RiuawLu,vp!+}^%b_}Y9;wkgxba}o>A9:=b^}zKuh=a''!3awRk3c*'!#aHRk6c+Z&Rk5Rk4Jv)&!awRjSawd9*`#0?C2@EzMj8u<uJ5RmbjQrquJu3x,k>uq@_+=ayb^|W~ARkEOuN]k@7dhzV^X/X&a-#zRzSb`zXcJzTT#2WkVKvDBzW!%FzY9;5bbzWjQrquJu3Jw3%!b`zU=ayb^zQd:#X(T-a!6Vyywxh}=b]{Jg=u1RiAdGp~qHtzv!w(wA+a+a;<!aJaYai'anasb(=azRmV:Cbb{MLq2vb!%')RjuRjrRjtRjqx3jnqCw3!%')Rk(Rk+Rk&Rk)Lq2vb!%')Rj{RjxRjzRjwLq2vb!%')RjsRjpRjfRjex3jcqCw3!%')Rk'Rk*RjkRjl9<CbbzfOu4ARhxLq2vb!%')RjyRjvRjhRjgx=joq*uKvb!%')+-Rk.Rk%Rj~Rk-Rk#Rj}x=jdq*uKvb!%')+-Rk,Rk!Rj|RjmRjjRjidAq&qKs@uAv8Aa.'*-a@a&0!aM@a5[y73Dsy3Ds|3Dt):wxgI2sHJwJZt.~Gqxwsf0ikrzt}Rl0Jvy_[xj~HqzKv_A|D!&WfP8axRoVcf,U#k(v]v+ueunaXRf1Ju}'!g8u#Ri=jQw!sCunLprq>!,')~<5qeGzq9F{W=c##%s5au:5aU3CBE|;d4#X(D!a&6Vygx(b;#(=]ed?C2F{N<capoq2r[a&!aPa9,'Pw;5s:@@=I|,55w_h|@@=IzcP~=x'fCqB_2Wl2>aU@@=I|1OuNBc1Z+jTqIsBv=Wlc~Cw`fl2WlZ~AcTa%!Z+jTqIsBv=Wlb~Cw`fh2WlYk+uNqJsBv=WlSg,u3dca3#UXaMYa)TaB-=cM|7T#<bI}l5@B932:aV2G{BOuNBJq:|M!5Ezt=<B=C@a^<B57@2F{v>cB{/T#=ay<bI{3Jv6!a.6BKq0ah&+!5E}HP~Ef{978BaU@@=Iza<7d#.Y#978BaU@@=IzH~AJq0!(@@=IzG978BaU@@=IzFe,aU*Y&^^^bvJb,b:bFad!a,c2Ta>aL.bo6!a#CbTa'T#Re{2Wlh2@G{yg6t~Ro_NvdRfticuRQRllJv3&!x&c|zs@Jw3!%RflwpfkRlpKuL;%(!Re<@G|C2GzdhIvuBwgjAg-u0RjAKQB%!(GzZ@G|5NuuRl7d='T+Y#Vy[g<v~Rm!==G|>JvA!)@wma=]m1ifuaw&RmnLs@vT'!|/+[y,g:v>ReTJw1!#qX=x!eC{bLu+wT&)ZtZauq_~Graci&U#F|89:r_Lupvq!.)&2RlG8RfaC=x!eF{_h?rpWlmd&'!#X|&]k::xJey#`'T|+<E|&2@H|%dE#(^,g;u.RiEg6vjRiC9xCkA{O|zY#g=ucRmXKs0@!&*@G|m@awRknJuh!,3d(}gY}eJvj!%Rm):Jw3!%Rm+Rm-Ls0w(&!a(a#@b[|6cZ#X'7RkxWgAOu4ARn'dH'U#Y*Vz-Wm'CARm}d]*#a%^a*T'aK!a<9bV{PC=p*Jw4!&SgxcbB5r]idw(wBRmF7xFkt#&`(Rm/Rm8E|!JuY_9:Rl5=wrgr2:bbxd@xXfB(a*#T+!.X0X1Ta/a'T&RlDRfL>RlyARl9b[z[>RfZ:RlL:RfRwlg/ARl;9;RlxKv,A/!%7s69<74=BA5ba{-8Bde#`a<XaKYa1,a'P~=wxfB2bZ}}?C972@@=I}r8@55B9;5bb}G978B2@@=aybb}3j3vLv;<Jw3&!>Rfk=ayb^}4~Ad1#`*@@=aybb{w2@>==<bbz]dx+UY#^UaF!a9!bB'Ya1.!ajXa#%olRhD[y=3Dt#Ov5BrHKuMB%!(Rf^Wep~HrJwkiQjKr|~FRg)Ku+D#'!t5~GrF~?rDdV)UY,Z/_7RkuG{<~BrBg,rlsO:235B@bX}|d?a1!#`(6Vyn5@d##Y+jTv|vV~EfIj]uNpn~FRfH7Lq2vb1!a9-978BaU@@=Iz9978BbU}#~AJq0!(@@=Iz8978BaU@@=Iz7~AJQ|}!978BbU}!JvkaK!AdUa21-U#`a+(g/vsRn~Ou!5RPj:rmu9WhOjXuvvNr}:RhAj^v(pyw8unRn[kPr}p|u7vwv]RiSBd;pppzq@qHQa?(b.!a.a`@.|xa(hFv;Wiyj5uuv-7Riw~Cw`fg2WlU978BbU|wOuNBJqG!(P~EfD~CRlQcZ#X,k)u3vWs@u2]ksg;wEx'f@q1_2Wg.j]uNpn~FRfqJv]!15x'h{qG!(@@=IzK~CRl^j6v(us5x4i,#T(2WmY?C2F{1>Kq<aj1!*jTqIsBv=Wld~Cw`fj2Wl[j`v0u*~>RlT=c>Z,k#u3vWs@u2]kq<c1Z+jTqIsBv=Wle~Cw`fn2Wl]dn1#c(a(b^a2!b/bAT(bj!aDa7bu,a_a{c0!2T0g:v>ReD2@G{42@G{5~DpM~<5rc=Bx6i>{RT#RnI@zCx]y]z:2Jv[!zr5Awyk]9]k]dD(Y+X#6Vz.g=wKtgwhaCwgmTWj2Lu,w%_+/[y-B;b^xeg3u3Rj-2@bX{*KrJ<!+'@Wg(g?QRlC@Jv`!%b[zIwsfII}8JQ_@w|kW|=Jv(%!AqcOuNBJvEzh!bYzjLs@wP#(0!oy@>RkdJwMZtc3Dtd@BcG#T'9bWxg2@2Fznd*#Y+;2x'c}w<zizixNgwa#Z'U+!/!a'!a+w~g~z6wcn{Rn}wcnzRn|5Rh%=]nJg5vuRmvNvdRlvcprJu}w*az*a#!%.a.'Bot9qT]kj@Wg'ay2Gzv@Jv`!%b[zEwsfHI}1;ck#Ux`<Cbbx_Lu+w!a&0*!wko*wwo,So,}6Juqxf!E}PigQuyRm`d3(`#8>Rn%:A5B;bZ~%KvhCa!a2!x>k7#Uxb@b{#xaRk7Jw0!)>wwhlShl}6>wwhmShm}6CJvB!.x'hhvj{!!5Bwkhhbaz}x'hivjz~!5Bwkhibaz|xEhTrNu,v-vpD!a%&/)a3a.,%Ro2t[CE{)@3re9b]{%wjo09:rgc:Z&Ro6=<riifuaw&RmoKrNA!%(Ro4>Ro89;Ri`dSaL'UYzxZb)7Rka3xRhT&!,!#^1U}vbaz{>>@=be}yC@:D5bazzKu+A&!}{?ba}y>>@=be}wxBh[t`u~vJvr!%a!a()a,a0a4RoC=]o;Ju(!%RoGRhdwjh`=]oAg>w#Ro?g5vuRo=NvdRl|Ku]C.!&;RoEJvB!%RoORoMBx'h[v+_?w~h`}~5?w~hd~!xKh]oiptu-utv.vp!#%&a30a@a'a+(a/aOp(o~p!RoDJu(!%RoHRhewjha=]oBNvdRl}g>w#Ro@g5vuRo>c[#X']o<CauRoRAd-#Y':RkpauRoQKu]C.!&;RoFJvB!%RoNRoPBx'h]v+_?w~ha}t5?w~he}ue!/UbhYacXaW^Tc&a;b:a-c/#b&aja1(!cL+!bKbt!bmcRc9aIc?8[yW3Dtt94Rg`Jv}!&SiRMzBhEebShEMNuPRe>x7gL#TzuwjirRipc<Z&>on;>z=h-MSh.Mwqczx'a7vj&!>Re4@=ResJt__NuPRi*NuPRi)j]uNr|~FRfzKrJ>_+@Wfy@Wf]2WocKrJ<!+'@Wg%g/QRl@@Jv`!&awRl<wsfFIzgLu(w*!.*&ShBMwvhIRhI9;RhNx1hK'!#Sn]Mx1hK~0!#:2<H~7cNu+w7D*'1ZtW>Rn1~?rOc:Z&Rn2=<rQ<7wjh&=BSnLMc]#X(6Vz)w[b=a!U#9wzgMc3#&(RgMRitRis<x,gKt`ax!&+SioM=BSilMc3#&(RgKRinRimKurB,!&SiQMzBhDebShDM6BJQ!(P~Efx978B2@@=I}WLrJw!!,a*&@G}O@9wkibRid@@x'fKwC!&SlDMSfLMjUv~Q~EfKKv3@a+!(hFv-]mpx/hYZ(C5RiWz<o/MwkhY?So/M@x,gbvfB*&!SgEM:SoeeehFu3:Rgbda(,^TZa)X/7Sg[eb:2RgI~BrMC@wgkc:wwkcRerx3h(uUvK!&*,SnOM4Sh*MArRg;wHRh(x=h;rJvPwI!a4',a'0@Wg&=BSh/Mg>w=Rh=g3w*wwgGRgGcW(X#;Sg}M2Gzk@Jv`!&awRl=wsfGIz`dKZ*T'Y-:RhR7RhQg5u-p`j6v(us5d,#Y+~Awkia?RicOuNBwkibba}Ld6p~tyu_vbAa'a+!a/'a3aEa8a!>Sh,ebJv{!&Sh@ebSaReb9;SgwebNuPRi(NvdRl)NuPRi'hHu^<Rm^Jvv_@Wl(g;u1Si/ebKu'B&!*Sh?eb@Wl'z@aPeb95Si.ebcpputyvjB)!,&a+0a%ShAMWeK@G}C@WfJ9;RhMwvhH9w{ia}ix,hJvRA1(!zAn[MRhHx1hJ~*!#hFv(BSn[MBJQ!(@@=I~'978B2@@=I}2db.Ua<'X}+T#a0XaG2G}E;wkg|wuh!Rh!x,hZu,@)!&So0MVy)C5RiXACJvB!&5RiY5RiZg8w)cG}*T#2@bU}=KsA>(!a.3wkhZba~(x,h^u(A!&(SoCMRhb5Bz=h[eb?w~hb~6x,h_u(A!&(SoDMRhc5Bz=h]eb?w~hc~6e)aA1T#T,^^^c-bMb&blcPaP(a/!0!bA=b5c@a(!bfbrc#2afwmhARnjwchORnp2Wlf3DtsNvdRl-2@wpa<]m0bx(#:awRk2@Jw3!%RfhwpfgRlnKQB%!(G{V@G|'NuuRl6d='T+Y#VyUg<v~Rl~==G|<Jv+'!aYShC}6@B<5?ba~8@Jw3'!g2QRljhLrpWlOd+#Y'g.w'rIg>w*wgj@g-u0Rj@Lu+wT&)ZtUauq]~GrGci&U#F|39:rELrNvj!.%*RhCwunfw~nf~:9;Ri]>wtnhg;wHRnhx3hDs@v~!/+'@Wfr@9RkSNu&Rlo=@<5GzoKs0@_+@Wl+@awRkmJuh!-3d(}pY#qWJvj!%Rm(:Jw3!%Rm,Rm*de&!1U-U#`)Re;@G|.@9Ri82@wjfvRlq=@<5GzpLvOvr!).&2RlF8Rf`C=x!eE{.Jw3_g2QRlkhLrpWlPde(!#U{s,UXa*Ta'[y'g:v>ReS;x0PZ&RnlRnn~HrKJw1}f!=x!eB|2w]aP(#Xa&a*Ta.Ua2a7=]iOd'#Y&Ro&WnWg;u.RiDg6vjRiBNvdRlzhNvj]nYJuW_2Wm3x)kFze{9d])!a.!,Y01!#&aC!a3RndC=ox~BrC@2b^{pg,rlse7x'ksuq!%Rm.E{xidw(wBRmGx9o+)X#wwo-So-}69:Rl4@xSf@a#XZ'X)X,Ta(/ARl8b[xc>RfY:RlI:RfQwlg.ARl:9;Rlwdn'#^XafaQa1X1TaHTa)@b[{zcZ#X'7RkwWg@Ou4ARn&x)kG#{,g7u/RkGdH'U#Y*Vz'Wm&CARm|bx#(A]gUbUzJj9Q~=d,#Y(56H}l978H{U7d,0#U*2>ABb_xZ978BbU{e~AJQ{g!978BbU{hxMh?ad{oUYZ.x1h?{l!#:2<H{mx3n[t{vl!,&a%3Ro(z=iS}6ARnr=Bwsn^wvn`Rnbd`*T}B0!#^X'BG{c9b]{a>>@=be}F?JvS!&BG{d7BG}(Bde#`a1X,Ya@!a'P~=wxf@2bZ}I56B2@@=aybb}08@55B9;5bb}<j3vLv;<Jw3&!>Rfg=ayb^}&OuNBKuLA!)a!P~=x#fD{f2@>==<bbzl?C972@@=Ix^d6rSu,v7w*C(0a)a6#B+a%!sQ[y?3Dt%3[xn~<5rLOu!5p@Ku+D#'!t7~GrP~?rNKvlaya7'!h+v-5qMg=t|cd,U#5AAaa5Abb{S@52B5@a[@52B5Gx[iXueu;d<#`a(!/549C;ag>23ExY5@Dah89b^~689Jv)!~2b[~1Lv'w(%*!a#bX|aPrmawRe]keu7uhv-q6rxu,q`xTo]/a5aU!bNaDXbi!b-!ao!b<bwA!#5@B932:aV2G|:d-)Y#hJrL>RhG<7@C5<H|_=Cau:5aj5@B932:bJ|ng>vIbs)#?C2F|9jPv0w.vISh-MKvUaz(.!9ABbb|[5;5<H|Eg>unwfh;9:4E|YjQsBt|vjx'hYq3!(?C2F|J:2<BaY?C2F|GOu!5x,g|p{ah!-(?C2F|c9:4E|OjXuvvNr}:Rh&i[w*t|cd+U#jJvsu)vsSn~Mkfrmu9p}u7vwv]So!McW#Xa!ax5@A5aY:5;5<H|>kJv~vYrquJu3x4ib#T)2@SmZM?C2F|Bj:rmu9@xPhI(a*a#U#`a3-5Abb|L~@:RhK9:4E|0@52B5G|#C::aY?C2F|-:2<BaY?C2F|.5Jvk!a)javYrquJu3x4ia#T)2@SmYM?C2F|HAxPhH(!a#U#`a*-5Abb|4~@:RhJ9:4E|R@52B5G|F:2<BaY?C2F|Sc^#Xa2j=Qq5CJvB!-g<v{z;hhM?C2F|Zi[vrv{z;hiM?C2F|XKsA>!a)-g<v{z;h[eb?C2F|]i[vrv{z;h]eb?C2F|^iZu.vix,hZq3ah!.(?C2F|QOu!5ShXM:2<BaY?C2F|P", 13494, 2713, 49, 25, 61);

// node_modules/entities/dist/internal/bin-trie-flags.js
var BinTrieFlags;
(function(BinTrieFlags2) {
  BinTrieFlags2[BinTrieFlags2["VALUE_LENGTH"] = 49152] = "VALUE_LENGTH";
  BinTrieFlags2[BinTrieFlags2["FLAG13"] = 8192] = "FLAG13";
  BinTrieFlags2[BinTrieFlags2["BRANCH_LENGTH"] = 8064] = "BRANCH_LENGTH";
  BinTrieFlags2[BinTrieFlags2["JUMP_TABLE"] = 127] = "JUMP_TABLE";
  BinTrieFlags2[BinTrieFlags2["VALUE_MASK"] = 8191] = "VALUE_MASK";
})(BinTrieFlags || (BinTrieFlags = {}));

// node_modules/entities/dist/decode.js
var CharCodes;
(function(CharCodes2) {
  CharCodes2[CharCodes2["AMP"] = 38] = "AMP";
  CharCodes2[CharCodes2["NUM"] = 35] = "NUM";
  CharCodes2[CharCodes2["SEMI"] = 59] = "SEMI";
  CharCodes2[CharCodes2["EQUALS"] = 61] = "EQUALS";
  CharCodes2[CharCodes2["ZERO"] = 48] = "ZERO";
  CharCodes2[CharCodes2["NINE"] = 57] = "NINE";
  CharCodes2[CharCodes2["LOWER_A"] = 97] = "LOWER_A";
  CharCodes2[CharCodes2["LOWER_X"] = 120] = "LOWER_X";
})(CharCodes || (CharCodes = {}));
var TO_LOWER_BIT = 32;
var CONSUMED_SHIFT = 21;
var CODE_POINT_MASK = 2097151;
var CONSUMED_OVERFLOW = 2047;
var longNumericConsumed = 0;
function unpackConsumed(packed) {
  const consumed = packed >>> CONSUMED_SHIFT;
  return consumed === CONSUMED_OVERFLOW ? longNumericConsumed : consumed;
}
function isNumber(code3) {
  return code3 - CharCodes.ZERO >>> 0 <= 9;
}
function isHexadecimalCharacter(code3) {
  return (code3 | TO_LOWER_BIT) - CharCodes.LOWER_A >>> 0 <= 5;
}
function isAlpha(code3) {
  return (code3 | TO_LOWER_BIT) - CharCodes.LOWER_A >>> 0 <= 25;
}
function isEntityInAttributeInvalidEnd(code3) {
  return code3 === CharCodes.EQUALS || isAlpha(code3) || isNumber(code3);
}
var EntityDecoderState;
(function(EntityDecoderState2) {
  EntityDecoderState2[EntityDecoderState2["EntityStart"] = 0] = "EntityStart";
  EntityDecoderState2[EntityDecoderState2["NumericStart"] = 1] = "NumericStart";
  EntityDecoderState2[EntityDecoderState2["NumericDecimal"] = 2] = "NumericDecimal";
  EntityDecoderState2[EntityDecoderState2["NumericHex"] = 3] = "NumericHex";
  EntityDecoderState2[EntityDecoderState2["NamedEntity"] = 4] = "NamedEntity";
})(EntityDecoderState || (EntityDecoderState = {}));
var DecodingMode;
(function(DecodingMode2) {
  DecodingMode2[DecodingMode2["Legacy"] = 0] = "Legacy";
  DecodingMode2[DecodingMode2["Strict"] = 1] = "Strict";
  DecodingMode2[DecodingMode2["Attribute"] = 2] = "Attribute";
})(DecodingMode || (DecodingMode = {}));
function determineBranch(decodeTree, current, nodeIndex, char) {
  const branchCount = (current & BinTrieFlags.BRANCH_LENGTH) >> 7;
  const jumpOffset = current & BinTrieFlags.JUMP_TABLE;
  if (jumpOffset) {
    if (branchCount === 0) {
      return char === jumpOffset ? nodeIndex : -1;
    }
    const slot = char - jumpOffset;
    if (slot >>> 0 >= branchCount)
      return -1;
    const stored = decodeTree[nodeIndex + slot];
    return stored === 0 ? -1 : nodeIndex + branchCount + stored - 1 & 65535;
  }
  if (branchCount === 0)
    return -1;
  const packedKeySlots = branchCount + 1 >> 1;
  const branchEnd = nodeIndex + packedKeySlots + branchCount;
  for (let index = 0; index < branchCount; index++) {
    const packed = decodeTree[nodeIndex + (index >> 1)];
    const key = packed >> ((index & 1) << 3) & 255;
    if (key === char) {
      const pointerIndex = nodeIndex + packedKeySlots + index;
      return branchEnd + decodeTree[pointerIndex] & 65535;
    }
    if (key > char)
      return -1;
  }
  return -1;
}
function readTrieValue(decodeTree, nodeIndex, valueLength) {
  if (valueLength === 1) {
    return String.fromCharCode(decodeTree[nodeIndex] & BinTrieFlags.VALUE_MASK);
  }
  if (valueLength === 2) {
    return String.fromCharCode(decodeTree[nodeIndex + 1]);
  }
  return String.fromCharCode(decodeTree[nodeIndex + 1], decodeTree[nodeIndex + 2]);
}
function parseNumericEntity(input, numberStart, inputLength) {
  let offset = numberStart + 1;
  let cp = 0;
  let digitStart = offset;
  if (offset < inputLength && (input.charCodeAt(offset) | TO_LOWER_BIT) === CharCodes.LOWER_X) {
    offset += 1;
    digitStart = offset;
    while (offset < inputLength) {
      const char = input.charCodeAt(offset);
      if (isNumber(char)) {
        cp = cp * 16 + (char - CharCodes.ZERO);
      } else if (isHexadecimalCharacter(char)) {
        cp = cp * 16 + ((char | TO_LOWER_BIT) - CharCodes.LOWER_A + 10);
      } else {
        break;
      }
      offset += 1;
    }
  } else {
    while (offset < inputLength) {
      const digit = input.charCodeAt(offset) - CharCodes.ZERO;
      if (digit >>> 0 > 9)
        break;
      cp = cp * 10 + digit;
      offset += 1;
    }
  }
  if (offset === digitStart)
    return 0;
  if (offset < inputLength && input.charCodeAt(offset) === CharCodes.SEMI) {
    offset += 1;
  }
  if (cp > 1114111)
    cp = 1114112;
  let consumed = offset - numberStart;
  if (consumed >= CONSUMED_OVERFLOW) {
    longNumericConsumed = consumed;
    consumed = CONSUMED_OVERFLOW;
  }
  return consumed << CONSUMED_SHIFT | cp;
}
function decodeWithTrie(input, isStrict, isAttribute) {
  const decodeTree = htmlDecodeTree;
  let offset = input.indexOf("&");
  if (offset < 0)
    return input;
  const inputLength = input.length;
  let chunkStart = 0;
  let result = "";
  const root = decodeTree[0];
  const rootJumpOffset = root & BinTrieFlags.JUMP_TABLE;
  const rootBranchCount = (root & BinTrieFlags.BRANCH_LENGTH) >> 7;
  do {
    const entityStart = offset + 1;
    const firstChar = input.charCodeAt(entityStart);
    let consumed;
    let value;
    if (firstChar === CharCodes.NUM) {
      const packed = parseNumericEntity(input, entityStart, inputLength);
      consumed = unpackConsumed(packed);
      if (isStrict && consumed > 0 && input.charCodeAt(entityStart + consumed - 1) !== CharCodes.SEMI) {
        consumed = 0;
      }
      value = consumed === 0 ? "" : codePointToString(packed & CODE_POINT_MASK);
    } else if (isAlpha(firstChar)) {
      consumed = 0;
      value = "";
      const rootSlotIndex = firstChar - rootJumpOffset;
      let nodeIndex;
      if (rootSlotIndex >>> 0 < rootBranchCount) {
        const stored = decodeTree[1 + rootSlotIndex];
        nodeIndex = stored === 0 ? -1 : rootBranchCount + stored & 65535;
      } else {
        nodeIndex = -1;
      }
      let bestNodeIndex = 0;
      let bestValueLength = 0;
      let current = nodeIndex < 0 ? 0 : decodeTree[nodeIndex];
      let index = entityStart + 1;
      trie: while (index < inputLength) {
        while (
          // Value-less, non-run node with a nonzero jump offset.
          (current & (BinTrieFlags.VALUE_LENGTH | BinTrieFlags.FLAG13)) === 0 && (current & BinTrieFlags.JUMP_TABLE) !== 0
        ) {
          const jumpOffset = current & BinTrieFlags.JUMP_TABLE;
          const branchCount = (current & BinTrieFlags.BRANCH_LENGTH) >> 7;
          if (branchCount === 0) {
            if (input.charCodeAt(index) !== jumpOffset)
              break trie;
            nodeIndex += 1;
          } else {
            const slot = input.charCodeAt(index) - jumpOffset;
            if (slot >>> 0 >= branchCount)
              break trie;
            const stored = decodeTree[nodeIndex + 1 + slot];
            if (stored === 0)
              break trie;
            nodeIndex = nodeIndex + branchCount + stored & 65535;
          }
          current = decodeTree[nodeIndex];
          index += 1;
          if (index >= inputLength)
            break trie;
        }
        if ((current & (BinTrieFlags.VALUE_LENGTH | BinTrieFlags.FLAG13)) === BinTrieFlags.FLAG13) {
          const runLength = (current & BinTrieFlags.BRANCH_LENGTH) >> 7;
          if (input.charCodeAt(index) !== (current & BinTrieFlags.JUMP_TABLE)) {
            break;
          }
          index += 1;
          const remaining = runLength - 1;
          let wordIndex = nodeIndex + 1;
          let charIndexInPacked = 0;
          for (; charIndexInPacked + 1 < remaining; charIndexInPacked += 2) {
            const packed = decodeTree[wordIndex];
            if (input.charCodeAt(index) !== (packed & 255))
              break trie;
            index += 1;
            if (input.charCodeAt(index) !== (packed >> 8 & 255))
              break trie;
            index += 1;
            wordIndex += 1;
          }
          if (charIndexInPacked < remaining) {
            if (input.charCodeAt(index) !== (decodeTree[wordIndex] & 255))
              break;
            index += 1;
          }
          nodeIndex += 1 + (runLength >> 1);
          current = decodeTree[nodeIndex];
          continue;
        }
        const valueLength = current >>> 14;
        const char = input.charCodeAt(index);
        if (valueLength !== 0) {
          if (char === CharCodes.SEMI) {
            consumed = index - entityStart + 1;
            value = valueLength === 1 ? String.fromCharCode(current & BinTrieFlags.VALUE_MASK) : readTrieValue(decodeTree, nodeIndex, valueLength);
            break;
          }
          if (!isStrict && (current & BinTrieFlags.FLAG13) === 0) {
            consumed = index - entityStart;
            bestNodeIndex = nodeIndex;
            bestValueLength = valueLength;
          }
          if (valueLength === 1)
            break;
        }
        const next = determineBranch(decodeTree, current, nodeIndex + (valueLength || 1), char);
        if (next < 0)
          break;
        nodeIndex = next;
        current = decodeTree[nodeIndex];
        index += 1;
      }
      if (value === "") {
        const finalVL = current >>> 14;
        if (finalVL !== 0 && !isStrict && (current & BinTrieFlags.FLAG13) === 0) {
          consumed = index - entityStart;
          bestNodeIndex = nodeIndex;
          bestValueLength = finalVL;
        }
        if (consumed > 0) {
          value = readTrieValue(decodeTree, bestNodeIndex, bestValueLength);
        }
      }
    } else {
      consumed = 0;
      value = "";
    }
    if (consumed === 0 || isAttribute && firstChar !== CharCodes.NUM && input.charCodeAt(entityStart + consumed - 1) !== CharCodes.SEMI && entityStart + consumed < inputLength && isEntityInAttributeInvalidEnd(input.charCodeAt(entityStart + consumed))) {
      offset = entityStart;
    } else {
      if (chunkStart < offset) {
        result += input.slice(chunkStart, offset);
      }
      result += value;
      offset = chunkStart = entityStart + consumed;
    }
    if (input.charCodeAt(offset) !== CharCodes.AMP) {
      offset = input.indexOf("&", offset);
    }
  } while (offset >= 0);
  return result + input.slice(chunkStart);
}
function decodeHTMLStrict(htmlString) {
  return decodeWithTrie(htmlString, true, false);
}

// node_modules/entities/dist/index.js
var EntityLevel;
(function(EntityLevel2) {
  EntityLevel2[EntityLevel2["XML"] = 0] = "XML";
  EntityLevel2[EntityLevel2["HTML"] = 1] = "HTML";
})(EntityLevel || (EntityLevel = {}));
var EncodingMode;
(function(EncodingMode2) {
  EncodingMode2[EncodingMode2["UTF8"] = 0] = "UTF8";
  EncodingMode2[EncodingMode2["ASCII"] = 1] = "ASCII";
  EncodingMode2[EncodingMode2["Extensive"] = 2] = "Extensive";
  EncodingMode2[EncodingMode2["Attribute"] = 3] = "Attribute";
  EncodingMode2[EncodingMode2["Text"] = 4] = "Text";
})(EncodingMode || (EncodingMode = {}));

// node_modules/linkify-it/build/index.mjs
var REBuilder = class {
  src_Any = Any.source;
  src_Cc = Cc.source;
  src_Z = Z.source;
  src_P = P4.source;
  src_ZPCc = [
    this.src_Z,
    this.src_P,
    this.src_Cc
  ].join("|");
  src_ZCc = [this.src_Z, this.src_Cc].join("|");
  cache = {};
  opts = {
    maxLength: 1e4,
    urlAuth: false,
    schema_names: []
  };
  constructor(opts = {}) {
    this.opts = {
      ...this.opts,
      ...opts
    };
  }
  set(opts = {}) {
    this.opts = {
      ...this.opts,
      ...opts
    };
    this.cache = {};
    return this;
  }
  escapeRE(str) {
    return str.replace(/[.?*+^$[\]\\(){}|-]/g, "\\$&");
  }
  nestedPairRE(open, close, depth = 4) {
    const openRE = this.escapeRE(open);
    const closeRE = this.escapeRE(close);
    const atom = `(?:(?!${this.src_ZCc}|${openRE}|${closeRE}).)`;
    let pair = `${openRE}${atom}{0,1000}${closeRE}`;
    for (let level = 2; level <= depth; level++) pair = `${openRE}(?:${atom}|${pair}){0,1000}${closeRE}`;
    return pair;
  }
  get_text_separators() {
    return this.cache.text_separators ??= /[><\uff5c]/;
  }
  get_pseudo_letter() {
    return this.cache.src_pseudo_letter ??= new RegExp(`(?:(?!${this.get_text_separators().source}|${this.src_ZPCc})${this.src_Any})`);
  }
  get_ipv4_addr() {
    return this.cache.src_ip4 ??= /* @__PURE__ */ new RegExp("(?:(?:25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9][0-9]|[0-9])[.]){3}(?:25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9][0-9]|[0-9])");
  }
  get_ipv6_addr() {
    const h16 = "[0-9A-Fa-f]{1,4}";
    const ls32 = `(?:(?:${h16}:${h16})|${this.get_ipv4_addr().source})`;
    return this.cache.src_ip6_addr ??= new RegExp(`(?:(?:${h16}:){6}${ls32}|::(?:${h16}:){5}${ls32}|(?:${h16})?::(?:${h16}:){4}${ls32}|(?:(?:${h16}:){0,1}${h16})?::(?:${h16}:){3}${ls32}|(?:(?:${h16}:){0,2}${h16})?::(?:${h16}:){2}${ls32}|(?:(?:${h16}:){0,3}${h16})?::${h16}:${ls32}|(?:(?:${h16}:){0,4}${h16})?::${ls32}|(?:(?:${h16}:){0,5}${h16})?::${h16}|(?:(?:${h16}:){0,6}${h16})?::)`);
  }
  get_ipv6_url_host() {
    return this.cache.src_ip6_host ??= new RegExp(`\\[${this.get_ipv6_addr().source}\\]`);
  }
  get_ipv6_mail_host() {
    return this.cache.src_ipv6_mail_host ??= new RegExp(`\\[IPv6:${this.get_ipv6_addr().source}\\]`);
  }
  get_auth() {
    return this.cache.src_auth ??= new RegExp(`(?:(?:(?!${this.src_ZCc}|[@/\\[\\]()]).){1,50}@)?`);
  }
  get_port() {
    return this.cache.src_port ??= /* @__PURE__ */ new RegExp("(?::(?:6(?:[0-4]\\d{3}|5(?:[0-4]\\d{2}|5(?:[0-2]\\d|3[0-5])))|[1-5]?\\d{1,4}))?");
  }
  get_host_terminator() {
    return this.cache.src_host_terminator ??= new RegExp(`(?=$|${this.get_text_separators().source}|${this.src_ZPCc})(?!${this.opts["---"] ? "-(?!--)|" : "-|"}_|:\\d|\\.-|\\.(?!$|${this.src_ZPCc}))`);
  }
  get_path_terminator() {
    return this.cache.src_path_terminator ??= new RegExp(`${this.src_ZPCc}|${this.get_text_separators().source}`);
  }
  get_path() {
    return this.cache.src_path ??= new RegExp(`(?:[/?#](?:${this.nestedPairRE("[", "]")}|${this.nestedPairRE("(", ")")}|${this.nestedPairRE("{", "}")}|\\"(?:(?!${this.src_ZCc}|["]).){1,100}\\"|\\'(?:(?!${this.src_ZCc}|[']).){1,100}\\'|\\'(?=${this.get_pseudo_letter().source}|[-])|\\.{2,20}[:]?[a-zA-Z0-9%/&]|\\.(?!${this.src_ZCc}|[.]|$)|` + (this.opts["---"] ? "\\-(?!--(?:[^-]|$))(?:-{0,19})|" : "\\-{1,20}|") + `,(?!${this.src_ZCc}|$)|;(?!${this.src_ZCc}|$)|\\!{1,20}(?!${this.src_ZCc}|[!]|$)|\\?(?!${this.src_ZCc}|[?]|$)|` + this.get_path_extra().source + `[\\\\/:%@#&=_~*]|(?!${this.get_path_terminator().source}).){1,${this.opts.maxLength}}|\\/)?`);
  }
  get_mail_name() {
    return this.cache.src_mail_name ??= /* @__PURE__ */ new RegExp("[-!#$%&'*+/=?^_`{|}~a-zA-Z0-9](?:[-!#$%&'*+/=?^_`{|}~a-zA-Z0-9]|[.](?=[-!#$%&'*+/=?^_`{|}~a-zA-Z0-9])){0,63}");
  }
  get_xn() {
    return this.cache.src_xn ??= /* @__PURE__ */ new RegExp("xn--[a-z0-9\\-]{1,59}");
  }
  get_tld() {
    if (this.cache.tld) return this.cache.tld;
    const tlds_src = [...new Set(this.opts.tlds || [])].sort().reverse().join("|");
    this.cache.tld = new RegExp(`${tlds_src || "$#none#$"}|${this.get_xn().source}`);
    return this.cache.tld;
  }
  get_domain_root() {
    return this.cache.src_domain_root ??= new RegExp("(?:" + this.get_xn().source + `|${this.get_pseudo_letter().source}{1,63})`);
  }
  get_domain() {
    return this.cache.src_domain ??= new RegExp("(?:" + this.get_xn().source + `|(?:${this.get_pseudo_letter().source})|(?:${this.get_pseudo_letter().source}(?:-|${this.get_pseudo_letter().source}){0,61}${this.get_pseudo_letter().source}))`);
  }
  get_url_host_port() {
    return this.cache.url_host_port ??= new RegExp("(?:" + this.get_ipv6_url_host().source + `|(?:(?:(?:${this.get_domain().source})\\.){0,10}${this.get_domain().source}))` + this.get_port().source + this.get_host_terminator().source);
  }
  get_fuzzy_url_host_port() {
    return this.cache.fuzzy_url_host_port ??= new RegExp("(?:" + (this.opts.fuzzyIP ? this.get_ipv4_addr().source + "|" : "") + `(?:(?:(?:${this.get_domain().source})\\.){1,10}(?:${this.get_tld().source})))` + this.get_host_terminator().source);
  }
  get_mail_host() {
    return this.cache.src_mail_host ??= new RegExp("(?:" + this.get_ipv6_mail_host().source + `|(?:(?:(?:${this.get_domain().source})\\.){0,4}${this.get_domain().source}))` + this.get_host_terminator().source);
  }
  get_fuzzy_mail_host() {
    return this.cache.src_fuzzy_mail_host ??= new RegExp("(?:" + this.get_ipv6_mail_host().source + `|(?:(?:(?:${this.get_domain().source})[.]){1,4}${this.get_domain_root().source}))` + this.get_host_terminator().source);
  }
  get_path_extra() {
    return this.cache.src_path_extra ??= /* @__PURE__ */ new RegExp("");
  }
  get_fuzzy_mail_host_search() {
    return this.cache.mail_fuzzy_host_search ??= new RegExp(`@${this.get_fuzzy_mail_host().source}`, "ig");
  }
  get_fuzzy_link_search() {
    return this.cache.link_fuzzy_search ??= new RegExp(`(^|(?![.:/\\-_@])(?:[$+<=>^\`|\uFF5C]|${this.src_ZPCc}))(?:(?![$+<=>^\`|\uFF5C])${this.get_fuzzy_url_host_port().source}${this.get_path().source})`, "ig");
  }
  get_http_validator() {
    return this.cache.http_validator ??= new RegExp("\\/\\/" + (this.opts.urlAuth ? this.get_auth().source : "") + this.get_url_host_port().source + this.get_path().source, "iy");
  }
  get_relative_proto_validator() {
    return this.cache.relative_proto_validator ??= new RegExp((this.opts.urlAuth ? this.get_auth().source : "") + `(?:localhost|${this.get_ipv6_url_host().source}|(?:(?:${this.get_domain().source})[.]){1,10}${this.get_domain_root().source})` + this.get_port().source + this.get_host_terminator().source + this.get_path().source, "iy");
  }
  get_mail_name_validator() {
    return this.cache.mail_name_validator ??= new RegExp(`(?:^|${this.get_text_separators().source}|"|\\(|${this.src_ZCc})(${this.get_mail_name().source})$`);
  }
  get_mailto_validator() {
    return this.cache.mailto_validator ??= new RegExp(`${this.get_mail_name().source}@${this.get_mail_host().source}`, "iy");
  }
  get_schema_names() {
    return this.cache.schema_names ??= new RegExp((this.opts.schema_names || []).map((name) => this.escapeRE(name)).join("|"));
  }
  get_schema_search() {
    return this.cache.schema_search ??= new RegExp(`(^|(?!_)(?:[><\uFF5C]|${this.src_ZPCc}))(${this.get_schema_names().source})`, "ig");
  }
  get_schema_at_start() {
    return this.cache.schema_at_start ??= new RegExp(`^${this.get_schema_search().source}`, "i");
  }
};
var web_schema = {
  validate: (text2, pos, self) => {
    const re2 = self.re.get_http_validator();
    re2.lastIndex = pos;
    const m5 = re2.exec(text2);
    return m5 ? m5[0].length : 0;
  },
  normalize: (match, self) => self.normalize(match)
};
var defaultSchemas = {
  "http:": web_schema,
  "https:": web_schema,
  "ftp:": web_schema,
  "//": {
    validate: function(text2, pos, self) {
      const re2 = self.re.get_relative_proto_validator();
      re2.lastIndex = pos;
      const m5 = re2.exec(text2);
      if (m5) {
        if (pos >= 3 && text2[pos - 3] === ":") return 0;
        if (pos >= 3 && text2[pos - 3] === "/") return 0;
        return m5[0].length;
      }
      return 0;
    },
    normalize: (match, self) => self.normalize(match)
  },
  "mailto:": {
    validate: function(text2, pos, self) {
      const re2 = self.re.get_mailto_validator();
      re2.lastIndex = pos;
      const m5 = re2.exec(text2);
      return m5 ? m5[0].length : 0;
    },
    normalize: (match, self) => self.normalize(match)
  }
};
var tlds_2ch = "a:cdefgilmnoqrstuwxz|b:abdefghijmnorstvwyz|c:acdfghiklmnoruvwxyz|d:ejkmoz|e:cegrstu|f:ijkmor|g:abdefghilmnpqrstuwy|h:kmnrtu|i:delmnoqrst|j:emop|k:eghimnprwyz|l:abcikrstuvy|m:acdeghklmnopqrstuvwxyz|n:acefgilopruz|o:m|p:aefghklmnrstwy|q:a|r:eosuw|s:abcdeghijklmnortuvxyz|t:cdfghjklmnortvwz|u:agksyz|v:aceginu|w:fs|y:et|z:amw";
var tlds_default = "biz|com|edu|gov|net|org|pro|web|xxx|aero|asia|coop|info|museum|name|shop|\u0440\u0444";
function unpackTlds() {
  const result = tlds_default.split("|");
  tlds_2ch.split("|").forEach((item) => {
    const sep = item.indexOf(":");
    const prefix = item.slice(0, sep);
    for (const suffix of item.slice(sep + 1)) result.push(prefix + suffix);
  });
  return result;
}
var defaultOptions = {
  fuzzyLink: false,
  fuzzyEmail: true,
  fuzzyIP: false,
  "---": false,
  tlds: unpackTlds(),
  urlAuth: false,
  maxLength: 1e4
};
var Match = class {
  /** Prefix (protocol) for matched string. Empty for fuzzy links. */
  schema;
  /** First position of matched string. */
  index;
  /** Next position after matched string. */
  lastIndex;
  /** Matched string. */
  raw;
  /** Normalized text of matched string. */
  text;
  /** Normalized URL of matched string. */
  url;
  constructor(text2, schema, index, lastIndex) {
    const raw = text2.slice(index, lastIndex);
    this.schema = schema.toLowerCase();
    this.index = index;
    this.lastIndex = lastIndex;
    this.raw = raw;
    this.text = raw;
    this.url = raw;
  }
};
var LinkifyIt = class {
  __opts__;
  __schemas__;
  re;
  /**
  * Creates new linkifier instance.
  *
  * By default understands:
  *
  * - `http(s)://...` , `ftp://...`, `mailto:...` & `//...` links
  * - "fuzzy" emails (foo@bar.com).
  *
  * See {@link LinkifyConstructorOptions} for available options.
  *
  * @param options Recognition options.
  *
  * @example
  * ```javascript
  * import { LinkifyIt } from 'linkify-it'
  *
  * const linkify = new LinkifyIt({ fuzzyLink: true })
  *
  * linkify
  *   .tlds(require('tlds'))       // Reload with full TLD list
  *   .tlds('onion', true)         // Add unofficial `.onion` domain
  *   .add('ftp:', null)           // Disable `ftp:` protocol
  *   .set({ fuzzyIP: true })      // Enable IPs in fuzzy links
  *
  * console.log(linkify.test('Site github.com!')) // true
  * console.log(linkify.match('Site github.com!'))
  * ```
  */
  constructor(options = {}) {
    const { rebuilder, ...linkifyOptions } = options;
    this.__opts__ = {
      ...defaultOptions,
      ...linkifyOptions
    };
    this.__schemas__ = { ...defaultSchemas };
    this.re = rebuilder || new REBuilder();
    this.re.set({
      ...this.__opts__,
      schema_names: Object.keys(this.__schemas__)
    });
  }
  /**
  * Add new rule definition.
  *
  * `schema` is a link prefix (usually, protocol name with `:` at the end,
  * `skype:` for example). `linkify-it` makes sure that prefix is not
  * preceded with alphanumeric char and symbols. Only whitespaces and
  * punctuation allowed.
  *
  * `definition` is a rule to check tail after link prefix. To disable an
  * existing rule, pass `null`.
  *
  * @param schema Rule name (fixed pattern prefix).
  * @param definition Schema definition, or `null` to disable the rule.
  *
  * See [twitter mentions example](https://github.com/markdown-it/linkify-it/blob/master/examples/twitter.mjs).
  */
  add(schema, definition = null) {
    if (!definition) delete this.__schemas__[schema];
    else {
      const def = {
        normalize: (match, self) => self.normalize(match),
        ...definition
      };
      this.__schemas__[schema] = def;
    }
    this.re.set({
      ...this.__opts__,
      schema_names: Object.keys(this.__schemas__)
    });
    return this;
  }
  /**
  * Set recognition options for links without schema.
  *
  * @param options Recognition options.
  */
  set(options = {}) {
    this.__opts__ = {
      ...this.__opts__,
      ...options
    };
    this.re.set({
      ...this.__opts__,
      schema_names: Object.keys(this.__schemas__)
    });
    return this;
  }
  /**
  * Searches linkifiable pattern and returns `true` on success or `false` on fail.
  *
  * @param text Text to scan.
  */
  test(text2) {
    if (!text2.length) return false;
    let m5, re2;
    re2 = this.re.get_schema_search();
    re2.lastIndex = 0;
    while ((m5 = re2.exec(text2)) !== null) if (this.testSchemaAt(text2, m5[2], re2.lastIndex)) return true;
    if (this.__opts__.fuzzyLink && this.__schemas__["http:"]) {
      re2 = this.re.get_fuzzy_link_search();
      re2.lastIndex = 0;
      if (re2.exec(text2) !== null) return true;
    }
    if (this.__opts__.fuzzyEmail && this.__schemas__["mailto:"]) {
      if (text2.indexOf("@") >= 0) {
        const mailHostRe = this.re.get_fuzzy_mail_host_search();
        const mailNameRe = this.re.get_mail_name_validator();
        mailHostRe.lastIndex = 0;
        while ((m5 = mailHostRe.exec(text2)) !== null) {
          const name = text2.slice(Math.max(0, m5.index - 65), m5.index);
          if (mailNameRe.test(name)) return true;
        }
      }
    }
    return false;
  }
  /**
  * Similar to {@link LinkifyIt.test} but checks only specific protocol tail exactly
  * at given position. Returns length of found pattern (0 on fail).
  *
  * @param text Text to scan.
  * @param schema Rule (schema) name.
  * @param pos Text offset to check from.
  */
  testSchemaAt(text2, schema, pos) {
    if (!this.__schemas__[schema.toLowerCase()]) return 0;
    return this.__schemas__[schema.toLowerCase()].validate(text2.slice(0, pos + this.__opts__.maxLength), pos, this);
  }
  /**
  * Returns array of found link descriptions or `null` on fail. We strongly
  * recommend to use {@link LinkifyIt.test} first, for best speed.
  *
  * @param text Text to scan.
  */
  match(text2) {
    const result = [];
    const schemaRe = this.re.get_schema_search();
    let fuzzyLinkRe;
    let mailHostRe;
    let mailNameRe;
    let fuzzyLinkCandidate;
    let fuzzyEmailCandidate;
    let schemaPrefix;
    let schemaDone = false;
    let fuzzyLinkDone = false;
    let fuzzyEmailDone = false;
    let pos = 0;
    if (!text2.length) return null;
    schemaRe.lastIndex = 0;
    if (this.__opts__.fuzzyLink && this.__schemas__["http:"]) {
      fuzzyLinkRe = this.re.get_fuzzy_link_search();
      fuzzyLinkRe.lastIndex = 0;
    }
    if (this.__opts__.fuzzyEmail && this.__schemas__["mailto:"]) {
      mailHostRe = this.re.get_fuzzy_mail_host_search();
      mailHostRe.lastIndex = 0;
      mailNameRe = this.re.get_mail_name_validator();
    }
    for (; ; ) {
      const scanFrom = Math.max(pos - 1, 0);
      if (mailHostRe && mailNameRe && !fuzzyEmailDone && (!fuzzyEmailCandidate || fuzzyEmailCandidate.index < pos)) {
        if (mailHostRe.lastIndex < scanFrom) mailHostRe.lastIndex = scanFrom;
        for (; ; ) {
          const m5 = mailHostRe.exec(text2);
          if (!m5) {
            fuzzyEmailDone = true;
            fuzzyEmailCandidate = void 0;
            break;
          }
          const name = mailNameRe.exec(text2.slice(Math.max(0, m5.index - 65), m5.index));
          if (!name) continue;
          fuzzyEmailCandidate = {
            schema: "mailto:",
            index: m5.index - name[1].length,
            lastIndex: m5.index + m5[0].length
          };
          if (fuzzyEmailCandidate.index >= pos) break;
          if (mailHostRe.lastIndex < scanFrom) mailHostRe.lastIndex = scanFrom;
        }
      }
      if (fuzzyLinkRe && !fuzzyLinkDone && (!fuzzyLinkCandidate || fuzzyLinkCandidate.index < pos)) {
        if (fuzzyLinkRe.lastIndex < scanFrom) fuzzyLinkRe.lastIndex = scanFrom;
        for (; ; ) {
          const m5 = fuzzyLinkRe.exec(text2);
          if (!m5) {
            fuzzyLinkDone = true;
            fuzzyLinkCandidate = void 0;
            break;
          }
          fuzzyLinkCandidate = {
            schema: "",
            index: m5.index + m5[1].length,
            lastIndex: m5.index + m5[0].length
          };
          if (fuzzyLinkCandidate.index >= pos) break;
          if (fuzzyLinkRe.lastIndex < scanFrom) fuzzyLinkRe.lastIndex = scanFrom;
        }
      }
      let fuzzyCandidate = fuzzyEmailCandidate;
      if (!fuzzyCandidate || fuzzyLinkCandidate && (fuzzyLinkCandidate.index < fuzzyCandidate.index || fuzzyLinkCandidate.index === fuzzyCandidate.index && fuzzyLinkCandidate.lastIndex > fuzzyCandidate.lastIndex)) fuzzyCandidate = fuzzyLinkCandidate;
      let schemaCandidate;
      if (!schemaDone) for (; ; ) {
        if (!schemaPrefix) {
          if (schemaRe.lastIndex < scanFrom) schemaRe.lastIndex = scanFrom;
          const m5 = schemaRe.exec(text2);
          if (!m5) {
            schemaDone = true;
            break;
          }
          schemaPrefix = {
            schema: m5[2],
            index: m5.index + m5[1].length,
            lastIndex: m5.index + m5[0].length
          };
        }
        if (schemaPrefix.index < pos) {
          schemaPrefix = void 0;
          continue;
        }
        if (fuzzyCandidate && schemaPrefix.index > fuzzyCandidate.index) break;
        const prefix = schemaPrefix;
        schemaPrefix = void 0;
        const len = this.testSchemaAt(text2, prefix.schema, prefix.lastIndex);
        if (len) {
          schemaCandidate = {
            schema: prefix.schema,
            index: prefix.index,
            lastIndex: prefix.lastIndex + len
          };
          break;
        }
      }
      let candidate = schemaCandidate;
      if (!candidate || fuzzyEmailCandidate && (fuzzyEmailCandidate.index < candidate.index || fuzzyEmailCandidate.index === candidate.index && fuzzyEmailCandidate.lastIndex > candidate.lastIndex)) candidate = fuzzyEmailCandidate;
      if (!candidate || fuzzyLinkCandidate && (fuzzyLinkCandidate.index < candidate.index || fuzzyLinkCandidate.index === candidate.index && fuzzyLinkCandidate.lastIndex > candidate.lastIndex)) candidate = fuzzyLinkCandidate;
      if (!candidate) break;
      if (candidate === fuzzyEmailCandidate) fuzzyEmailCandidate = void 0;
      else if (candidate === fuzzyLinkCandidate) fuzzyLinkCandidate = void 0;
      const match = new Match(text2, candidate.schema, candidate.index, candidate.lastIndex);
      if (match.schema) this.__schemas__[match.schema].normalize(match, this);
      else this.normalize(match);
      result.push(match);
      pos = candidate.lastIndex;
    }
    if (result.length) return result;
    return null;
  }
  /**
  * Returns fully-formed (not fuzzy) link if it starts at the beginning
  * of the string, and null otherwise.
  *
  * @param text Text to scan.
  */
  matchAtStart(text2) {
    if (!text2.length) return null;
    const m5 = this.re.get_schema_at_start().exec(text2);
    if (!m5) return null;
    const len = this.testSchemaAt(text2, m5[2], m5[0].length);
    if (!len) return null;
    const match = new Match(text2, m5[2], m5.index + m5[1].length, m5.index + m5[0].length + len);
    this.__schemas__[match.schema].normalize(match, this);
    return match;
  }
  /**
  * Load (or merge) new TLDs list. Those are used for fuzzy links (without
  * prefix) to avoid false positives. By default this algorithm is used:
  *
  * - hostname with any 2-letter root zones are ok.
  * - biz|com|edu|gov|net|org|pro|web|xxx|aero|asia|coop|info|museum|name|shop|рф
  *   are ok.
  * - encoded (`xn--...`) root zones are ok.
  *
  * If list is replaced, then exact match for 2-chars root zones will be checked.
  *
  * @param list List of TLDs.
  * @param keepOld Merge with current list if `true` (`false` by default).
  */
  tlds(list2, keepOld = false) {
    list2 = Array.isArray(list2) ? list2 : [list2];
    if (!keepOld) this.__opts__.tlds = list2;
    else this.__opts__.tlds = this.__opts__.tlds.concat(list2);
    this.re.set({
      ...this.__opts__,
      schema_names: Object.keys(this.__schemas__)
    });
    return this;
  }
  /**
  * Default normalizer (if schema does not define its own).
  *
  * @param match Match to normalize.
  */
  normalize(match) {
    if (!match.schema) match.url = `http://${match.url}`;
    if (match.schema === "mailto:" && !/^mailto:/i.test(match.url)) match.url = `mailto:${match.url}`;
  }
};

// node_modules/punycode.js/punycode.es6.js
var maxInt = 2147483647;
var base = 36;
var tMin = 1;
var tMax = 26;
var skew = 38;
var damp = 700;
var initialBias = 72;
var initialN = 128;
var delimiter = "-";
var regexPunycode = /^xn--/;
var regexNonASCII = /[^\0-\x7F]/;
var regexSeparators = /[\x2E\u3002\uFF0E\uFF61]/g;
var errors = {
  "overflow": "Overflow: input needs wider integers to process",
  "not-basic": "Illegal input >= 0x80 (not a basic code point)",
  "invalid-input": "Invalid input"
};
var baseMinusTMin = base - tMin;
var floor = Math.floor;
var stringFromCharCode = String.fromCharCode;
function error(type) {
  throw new RangeError(errors[type]);
}
function map(array, callback) {
  const result = [];
  let length = array.length;
  while (length--) {
    result[length] = callback(array[length]);
  }
  return result;
}
function mapDomain(domain, callback) {
  const parts = domain.split("@");
  let result = "";
  if (parts.length > 1) {
    result = parts[0] + "@";
    domain = parts[1];
  }
  domain = domain.replace(regexSeparators, ".");
  const labels = domain.split(".");
  const encoded = map(labels, callback).join(".");
  return result + encoded;
}
function ucs2decode(string) {
  const output = [];
  let counter = 0;
  const length = string.length;
  while (counter < length) {
    const value = string.charCodeAt(counter++);
    if (value >= 55296 && value <= 56319 && counter < length) {
      const extra = string.charCodeAt(counter++);
      if ((extra & 64512) == 56320) {
        output.push(((value & 1023) << 10) + (extra & 1023) + 65536);
      } else {
        output.push(value);
        counter--;
      }
    } else {
      output.push(value);
    }
  }
  return output;
}
var ucs2encode = (codePoints) => String.fromCodePoint(...codePoints);
var basicToDigit = function(codePoint) {
  if (codePoint >= 48 && codePoint < 58) {
    return 26 + (codePoint - 48);
  }
  if (codePoint >= 65 && codePoint < 91) {
    return codePoint - 65;
  }
  if (codePoint >= 97 && codePoint < 123) {
    return codePoint - 97;
  }
  return base;
};
var digitToBasic = function(digit, flag) {
  return digit + 22 + 75 * (digit < 26) - ((flag != 0) << 5);
};
var adapt = function(delta, numPoints, firstTime) {
  let k4 = 0;
  delta = firstTime ? floor(delta / damp) : delta >> 1;
  delta += floor(delta / numPoints);
  for (; delta > baseMinusTMin * tMax >> 1; k4 += base) {
    delta = floor(delta / baseMinusTMin);
  }
  return floor(k4 + (baseMinusTMin + 1) * delta / (delta + skew));
};
var decode2 = function(input) {
  const output = [];
  const inputLength = input.length;
  let i4 = 0;
  let n3 = initialN;
  let bias = initialBias;
  let basic = input.lastIndexOf(delimiter);
  if (basic < 0) {
    basic = 0;
  }
  for (let j5 = 0; j5 < basic; ++j5) {
    if (input.charCodeAt(j5) >= 128) {
      error("not-basic");
    }
    output.push(input.charCodeAt(j5));
  }
  for (let index = basic > 0 ? basic + 1 : 0; index < inputLength; ) {
    const oldi = i4;
    for (let w4 = 1, k4 = base; ; k4 += base) {
      if (index >= inputLength) {
        error("invalid-input");
      }
      const digit = basicToDigit(input.charCodeAt(index++));
      if (digit >= base) {
        error("invalid-input");
      }
      if (digit > floor((maxInt - i4) / w4)) {
        error("overflow");
      }
      i4 += digit * w4;
      const t4 = k4 <= bias ? tMin : k4 >= bias + tMax ? tMax : k4 - bias;
      if (digit < t4) {
        break;
      }
      const baseMinusT = base - t4;
      if (w4 > floor(maxInt / baseMinusT)) {
        error("overflow");
      }
      w4 *= baseMinusT;
    }
    const out = output.length + 1;
    bias = adapt(i4 - oldi, out, oldi == 0);
    if (floor(i4 / out) > maxInt - n3) {
      error("overflow");
    }
    n3 += floor(i4 / out);
    i4 %= out;
    output.splice(i4++, 0, n3);
  }
  return String.fromCodePoint(...output);
};
var encode2 = function(input) {
  const output = [];
  input = ucs2decode(input);
  const inputLength = input.length;
  let n3 = initialN;
  let delta = 0;
  let bias = initialBias;
  for (const currentValue of input) {
    if (currentValue < 128) {
      output.push(stringFromCharCode(currentValue));
    }
  }
  const basicLength = output.length;
  let handledCPCount = basicLength;
  if (basicLength) {
    output.push(delimiter);
  }
  while (handledCPCount < inputLength) {
    let m5 = maxInt;
    for (const currentValue of input) {
      if (currentValue >= n3 && currentValue < m5) {
        m5 = currentValue;
      }
    }
    const handledCPCountPlusOne = handledCPCount + 1;
    if (m5 - n3 > floor((maxInt - delta) / handledCPCountPlusOne)) {
      error("overflow");
    }
    delta += (m5 - n3) * handledCPCountPlusOne;
    n3 = m5;
    for (const currentValue of input) {
      if (currentValue < n3 && ++delta > maxInt) {
        error("overflow");
      }
      if (currentValue === n3) {
        let q4 = delta;
        for (let k4 = base; ; k4 += base) {
          const t4 = k4 <= bias ? tMin : k4 >= bias + tMax ? tMax : k4 - bias;
          if (q4 < t4) {
            break;
          }
          const qMinusT = q4 - t4;
          const baseMinusT = base - t4;
          output.push(
            stringFromCharCode(digitToBasic(t4 + qMinusT % baseMinusT, 0))
          );
          q4 = floor(qMinusT / baseMinusT);
        }
        output.push(stringFromCharCode(digitToBasic(q4, 0)));
        bias = adapt(delta, handledCPCountPlusOne, handledCPCount === basicLength);
        delta = 0;
        ++handledCPCount;
      }
    }
    ++delta;
    ++n3;
  }
  return output.join("");
};
var toUnicode = function(input) {
  return mapDomain(input, function(string) {
    return regexPunycode.test(string) ? decode2(string.slice(4).toLowerCase()) : string;
  });
};
var toASCII = function(input) {
  return mapDomain(input, function(string) {
    return regexNonASCII.test(string) ? "xn--" + encode2(string) : string;
  });
};
var punycode = {
  /**
   * A string representing the current Punycode.js version number.
   * @memberOf punycode
   * @type String
   */
  "version": "2.3.1",
  /**
   * An object of methods to convert from JavaScript's internal character
   * representation (UCS-2) to Unicode code points, and back.
   * @see <https://mathiasbynens.be/notes/javascript-encoding>
   * @memberOf punycode
   * @type Object
   */
  "ucs2": {
    "decode": ucs2decode,
    "encode": ucs2encode
  },
  "decode": decode2,
  "encode": encode2,
  "toASCII": toASCII,
  "toUnicode": toUnicode
};
var punycode_es6_default = punycode;

// node_modules/markdown-it/dist/markdown-it.mjs
var __defProp2 = Object.defineProperty;
var __exportAll = (all, no_symbols) => {
  let target = {};
  for (var name in all) __defProp2(target, name, {
    get: all[name],
    enumerable: true
  });
  if (!no_symbols) __defProp2(target, Symbol.toStringTag, { value: "Module" });
  return target;
};
var utils_exports = /* @__PURE__ */ __exportAll({
  arrayReplaceAt: () => arrayReplaceAt,
  asciiTrim: () => asciiTrim,
  callable: () => callable,
  escapeHtml: () => escapeHtml,
  escapeRE: () => escapeRE,
  fromCodePoint: () => fromCodePoint,
  isMdAsciiPunct: () => isMdAsciiPunct,
  isPunctChar: () => isPunctChar,
  isPunctCharCode: () => isPunctCharCode,
  isSpace: () => isSpace,
  isValidEntityCode: () => isValidEntityCode,
  isWhiteSpace: () => isWhiteSpace,
  lib: () => lib,
  normalizeReference: () => normalizeReference,
  unescapeAll: () => unescapeAll,
  unescapeMd: () => unescapeMd
});
function callable(cls) {
  const wrapper = function(...args) {
    return Reflect.construct(cls, args, new.target && new.target !== wrapper ? new.target : cls);
  };
  Object.defineProperty(wrapper, "name", { value: cls.name });
  Object.setPrototypeOf(wrapper, cls);
  wrapper.prototype = cls.prototype;
  return wrapper;
}
function arrayReplaceAt(src, pos, newElements) {
  return [].concat(src.slice(0, pos), newElements, src.slice(pos + 1));
}
function isValidEntityCode(c4) {
  if (c4 >= 55296 && c4 <= 57343) return false;
  if (c4 >= 64976 && c4 <= 65007) return false;
  if ((c4 & 65535) === 65535 || (c4 & 65535) === 65534) return false;
  if (c4 >= 0 && c4 <= 8) return false;
  if (c4 === 11) return false;
  if (c4 >= 14 && c4 <= 31) return false;
  if (c4 >= 127 && c4 <= 159) return false;
  if (c4 > 1114111) return false;
  return true;
}
function fromCodePoint(c4) {
  if (c4 > 65535) {
    c4 -= 65536;
    const surrogate1 = 55296 + (c4 >> 10);
    const surrogate2 = 56320 + (c4 & 1023);
    return String.fromCharCode(surrogate1, surrogate2);
  }
  return String.fromCharCode(c4);
}
var UNESCAPE_MD_RE = /\\([!"#$%&'()*+,\-./:;<=>?@[\\\]^_`{|}~])/g;
var UNESCAPE_ALL_RE = new RegExp(`${UNESCAPE_MD_RE.source}|${/&([a-z#][a-z0-9]{1,31});/gi.source}`, "gi");
var DIGITAL_ENTITY_TEST_RE = /^#((?:x[a-f0-9]{1,8}|[0-9]{1,8}))$/i;
function replaceEntityPattern(match, name) {
  if (name.charCodeAt(0) === 35 && DIGITAL_ENTITY_TEST_RE.test(name)) {
    const code3 = name[1].toLowerCase() === "x" ? parseInt(name.slice(2), 16) : parseInt(name.slice(1), 10);
    if (isValidEntityCode(code3)) return fromCodePoint(code3);
    return match;
  }
  const decoded = decodeHTMLStrict(match);
  if (decoded !== match) return decoded;
  return match;
}
function unescapeMd(str) {
  if (str.indexOf("\\") < 0) return str;
  return str.replace(UNESCAPE_MD_RE, "$1");
}
function unescapeAll(str) {
  if (str.indexOf("\\") < 0 && str.indexOf("&") < 0) return str;
  return str.replace(UNESCAPE_ALL_RE, function(match, escaped, entity2) {
    if (escaped) return escaped;
    return replaceEntityPattern(match, entity2);
  });
}
var HTML_ESCAPE_TEST_RE = /[&<>"]/;
var HTML_ESCAPE_REPLACE_RE = /[&<>"]/g;
var HTML_REPLACEMENTS = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;"
};
function replaceUnsafeChar(ch) {
  return HTML_REPLACEMENTS[ch];
}
function escapeHtml(str) {
  if (HTML_ESCAPE_TEST_RE.test(str)) return str.replace(HTML_ESCAPE_REPLACE_RE, replaceUnsafeChar);
  return str;
}
var REGEXP_ESCAPE_RE = /[.?*+^$[\]\\(){}|-]/g;
function escapeRE(str) {
  return str.replace(REGEXP_ESCAPE_RE, "\\$&");
}
function isSpace(code3) {
  switch (code3) {
    case 9:
    case 32:
      return true;
  }
  return false;
}
function isWhiteSpace(code3) {
  if (code3 >= 8192 && code3 <= 8202) return true;
  switch (code3) {
    case 9:
    case 10:
    case 11:
    case 12:
    case 13:
    case 32:
    case 160:
    case 5760:
    case 8239:
    case 8287:
    case 12288:
      return true;
  }
  return false;
}
function isPunctChar(ch) {
  return P4.test(ch) || S4.test(ch);
}
function isPunctCharCode(code3) {
  return isPunctChar(fromCodePoint(code3));
}
function isMdAsciiPunct(ch) {
  switch (ch) {
    case 33:
    case 34:
    case 35:
    case 36:
    case 37:
    case 38:
    case 39:
    case 40:
    case 41:
    case 42:
    case 43:
    case 44:
    case 45:
    case 46:
    case 47:
    case 58:
    case 59:
    case 60:
    case 61:
    case 62:
    case 63:
    case 64:
    case 91:
    case 92:
    case 93:
    case 94:
    case 95:
    case 96:
    case 123:
    case 124:
    case 125:
    case 126:
      return true;
    default:
      return false;
  }
}
function normalizeReference(str) {
  str = str.trim().replace(/\s+/g, " ");
  return str.toLowerCase().toUpperCase();
}
function isAsciiTrimmable(c4) {
  return c4 === 32 || c4 === 9 || c4 === 10 || c4 === 13;
}
function asciiTrim(str) {
  let start2 = 0;
  for (; start2 < str.length; start2++) if (!isAsciiTrimmable(str.charCodeAt(start2))) break;
  let end = str.length - 1;
  for (; end >= start2; end--) if (!isAsciiTrimmable(str.charCodeAt(end))) break;
  return str.slice(start2, end + 1);
}
var lib = {
  mdurl: mdurl_exports,
  ucmicro: build_exports
};
function parseLinkLabel(state, start2, disableNested) {
  let level, found, marker, prevPos;
  const max = state.posMax;
  const oldPos = state.pos;
  state.pos = start2 + 1;
  level = 1;
  while (state.pos < max) {
    marker = state.src.charCodeAt(state.pos);
    if (marker === 93) {
      level--;
      if (level === 0) {
        found = true;
        break;
      }
    }
    prevPos = state.pos;
    state.md.inline.skipToken(state);
    if (marker === 91) {
      if (prevPos === state.pos - 1) level++;
      else if (disableNested) {
        state.pos = oldPos;
        return -1;
      }
    }
  }
  let labelEnd = -1;
  if (found) labelEnd = state.pos;
  state.pos = oldPos;
  return labelEnd;
}
function parseLinkDestination(str, start2, max) {
  let code3;
  let pos = start2;
  const result = {
    ok: false,
    pos: 0,
    str: ""
  };
  if (str.charCodeAt(pos) === 60) {
    pos++;
    while (pos < max) {
      code3 = str.charCodeAt(pos);
      if (code3 === 10) return result;
      if (code3 === 60) return result;
      if (code3 === 62) {
        result.pos = pos + 1;
        result.str = unescapeAll(str.slice(start2 + 1, pos));
        result.ok = true;
        return result;
      }
      if (code3 === 92 && pos + 1 < max) {
        pos += 2;
        continue;
      }
      pos++;
    }
    return result;
  }
  let level = 0;
  while (pos < max) {
    code3 = str.charCodeAt(pos);
    if (code3 === 32) break;
    if (code3 < 32 || code3 === 127) break;
    if (code3 === 92 && pos + 1 < max) {
      if (str.charCodeAt(pos + 1) === 32) {
        pos++;
        continue;
      }
      pos += 2;
      continue;
    }
    if (code3 === 40) {
      level++;
      if (level > 32) return result;
    }
    if (code3 === 41) {
      if (level === 0) break;
      level--;
    }
    pos++;
  }
  if (start2 === pos) return result;
  if (level !== 0) return result;
  result.str = unescapeAll(str.slice(start2, pos));
  result.pos = pos;
  result.ok = true;
  return result;
}
function parseLinkTitle(str, start2, max, prev_state) {
  let code3;
  let pos = start2;
  const state = {
    ok: false,
    can_continue: false,
    pos: 0,
    str: "",
    marker: 0
  };
  if (prev_state) {
    state.str = prev_state.str;
    state.marker = prev_state.marker;
  } else {
    if (pos >= max) return state;
    let marker = str.charCodeAt(pos);
    if (marker !== 34 && marker !== 39 && marker !== 40) return state;
    start2++;
    pos++;
    if (marker === 40) marker = 41;
    state.marker = marker;
  }
  while (pos < max) {
    code3 = str.charCodeAt(pos);
    if (code3 === state.marker) {
      state.pos = pos + 1;
      state.str += unescapeAll(str.slice(start2, pos));
      state.ok = true;
      return state;
    } else if (code3 === 40 && state.marker === 41) return state;
    else if (code3 === 92 && pos + 1 < max) pos++;
    pos++;
  }
  state.can_continue = true;
  state.str += unescapeAll(str.slice(start2, pos));
  return state;
}
var helpers_exports = /* @__PURE__ */ __exportAll({
  parseLinkDestination: () => parseLinkDestination,
  parseLinkLabel: () => parseLinkLabel,
  parseLinkTitle: () => parseLinkTitle
});
function _typeof(o5) {
  "@babel/helpers - typeof";
  return _typeof = "function" == typeof Symbol && "symbol" == typeof Symbol.iterator ? function(o6) {
    return typeof o6;
  } : function(o6) {
    return o6 && "function" == typeof Symbol && o6.constructor === Symbol && o6 !== Symbol.prototype ? "symbol" : typeof o6;
  }, _typeof(o5);
}
function toPrimitive(t4, r4) {
  if ("object" != _typeof(t4) || !t4) return t4;
  var e4 = t4[Symbol.toPrimitive];
  if (void 0 !== e4) {
    var i4 = e4.call(t4, r4 || "default");
    if ("object" != _typeof(i4)) return i4;
    throw new TypeError("@@toPrimitive must return a primitive value.");
  }
  return ("string" === r4 ? String : Number)(t4);
}
function toPropertyKey(t4) {
  var i4 = toPrimitive(t4, "string");
  return "symbol" == _typeof(i4) ? i4 : i4 + "";
}
function _defineProperty(e4, r4, t4) {
  return (r4 = toPropertyKey(r4)) in e4 ? Object.defineProperty(e4, r4, {
    value: t4,
    enumerable: true,
    configurable: true,
    writable: true
  }) : e4[r4] = t4, e4;
}
var Token = class {
  constructor(type, tag, nesting) {
    _defineProperty(
      this,
      /**
      * Source map info. Format: `[ line_begin, line_end ]`
      */
      "map",
      null
    );
    _defineProperty(
      this,
      /**
      * nesting level, the same as `state.level`
      */
      "level",
      0
    );
    _defineProperty(
      this,
      /**
      * An array of child nodes (inline and img tokens)
      */
      "children",
      null
    );
    _defineProperty(
      this,
      /**
      * In a case of self-closing tag (code, html, fence, etc.),
      * it has contents of this tag.
      */
      "content",
      ""
    );
    _defineProperty(
      this,
      /**
      * '*' or '_' for emphasis, fence string for fence, etc.
      */
      "markup",
      ""
    );
    _defineProperty(
      this,
      /**
      * Additional information:
      *
      * - Info string for "fence" tokens
      * - The value "auto" for autolink "link_open" and "link_close" tokens
      * - The string value of the item marker for ordered-list "list_item_open" tokens
      */
      "info",
      ""
    );
    _defineProperty(
      this,
      /**
      * True for block-level tokens, false for inline tokens.
      * Used in renderer to calculate line breaks
      */
      "block",
      false
    );
    _defineProperty(
      this,
      /**
      * If it's true, ignore this element when rendering. Used for tight lists
      * to hide paragraphs.
      */
      "hidden",
      false
    );
    this.type = type;
    this.tag = tag;
    this.attrs = null;
    this.nesting = nesting;
    this.meta = null;
  }
  /**
  * Search attribute index by name.
  */
  attrIndex(name) {
    if (!this.attrs) return -1;
    const attrs = this.attrs;
    for (let i4 = 0, len = attrs.length; i4 < len; i4++) if (attrs[i4][0] === name) return i4;
    return -1;
  }
  /**
  * Add `[ name, value ]` attribute to list. Init attrs if necessary
  */
  attrPush(attrData) {
    if (this.attrs) this.attrs.push(attrData);
    else this.attrs = [attrData];
  }
  /**
  * Set `name` attribute to `value`. Override old value if exists.
  */
  attrSet(name, value) {
    const idx = this.attrIndex(name);
    const attrData = [name, value];
    if (idx < 0) this.attrPush(attrData);
    else this.attrs[idx] = attrData;
  }
  /**
  * Get the value of attribute `name`, or null if it does not exist.
  */
  attrGet(name) {
    const idx = this.attrIndex(name);
    let value = null;
    if (idx >= 0) value = this.attrs[idx][1];
    return value;
  }
  /**
  * Join value to existing attribute via space. Or create new attribute if not
  * exists. Useful to operate with token classes.
  */
  attrJoin(name, value) {
    const idx = this.attrIndex(name);
    if (idx < 0) this.attrPush([name, value]);
    else this.attrs[idx][1] = `${this.attrs[idx][1]} ${value}`;
  }
};
var Ruler = class {
  constructor() {
    _defineProperty(
      this,
      /** @internal */
      "__rules__",
      []
    );
    _defineProperty(
      this,
      /** @internal */
      "__cache__",
      null
    );
  }
  /** @internal */
  __find__(name) {
    for (let i4 = 0; i4 < this.__rules__.length; i4++) if (this.__rules__[i4].name === name) return i4;
    return -1;
  }
  /** @internal */
  __compile__() {
    const chains = /* @__PURE__ */ new Set();
    this.__rules__.forEach((rule) => {
      if (!rule.enabled) return;
      rule.alt.forEach((altName) => {
        if (altName) chains.add(altName);
      });
    });
    this.__cache__ = /* @__PURE__ */ Object.create(null);
    this.__cache__[""] = [];
    this.__rules__.forEach((rule) => {
      if (rule.enabled) this.__cache__[""].push(rule.fn);
    });
    chains.forEach((chain) => {
      this.__cache__[chain] = [];
      this.__rules__.forEach((rule) => {
        if (rule.enabled && rule.alt.indexOf(chain) >= 0) this.__cache__[chain].push(rule.fn);
      });
    });
  }
  /**
  * Replace rule by name with new function & options. Throws error if name not
  * found.
  *
  * @example Replace existing typographer replacement rule with new one
  * ```javascript
  * import MarkdownIt from 'markdown-it'
  * const md = new MarkdownIt()
  *
  * md.core.ruler.at('replacements', function replace(state) {
  *   //...
  * });
  * ```
  */
  at(name, fn2, options = {}) {
    const index = this.__find__(name);
    if (index === -1) throw new Error(`Parser rule not found: ${name}`);
    this.__rules__[index].fn = fn2;
    this.__rules__[index].alt = options.alt || [];
    this.__cache__ = null;
  }
  /**
  * Add new rule to chain before one with given name. See also
  * {@link Ruler.after}, {@link Ruler.push}.
  *
  * @example
  * ```javascript
  * import MarkdownIt from 'markdown-it'
  * const md = new MarkdownIt()
  *
  * md.block.ruler.before('paragraph', 'my_rule', function replace(state) {
  *   //...
  * });
  * ```
  */
  before(beforeName, ruleName, fn2, options = {}) {
    const index = this.__find__(beforeName);
    if (index === -1) throw new Error(`Parser rule not found: ${beforeName}`);
    this.__rules__.splice(index, 0, {
      name: ruleName,
      enabled: true,
      fn: fn2,
      alt: options.alt || []
    });
    this.__cache__ = null;
  }
  /**
  * Add new rule to chain after one with given name. See also
  * {@link Ruler.before}, {@link Ruler.push}.
  *
  * @example
  * ```javascript
  * import MarkdownIt from 'markdown-it'
  * const md = new MarkdownIt()
  *
  * md.inline.ruler.after('text', 'my_rule', function replace(state) {
  *   //...
  * });
  * ```
  */
  after(afterName, ruleName, fn2, options = {}) {
    const index = this.__find__(afterName);
    if (index === -1) throw new Error(`Parser rule not found: ${afterName}`);
    this.__rules__.splice(index + 1, 0, {
      name: ruleName,
      enabled: true,
      fn: fn2,
      alt: options.alt || []
    });
    this.__cache__ = null;
  }
  /**
  * Push new rule to the end of chain. See also
  * {@link Ruler.before}, {@link Ruler.after}.
  *
  * @example
  * ```javascript
  * import MarkdownIt from 'markdown-it'
  * const md = new MarkdownIt()
  *
  * md.core.ruler.push('my_rule', function replace(state) {
  *   //...
  * });
  * ```
  */
  push(ruleName, fn2, options = {}) {
    this.__rules__.push({
      name: ruleName,
      enabled: true,
      fn: fn2,
      alt: options.alt || []
    });
    this.__cache__ = null;
  }
  /**
  * Enable rules with given names. If any rule name not found - throw Error.
  * Errors can be disabled by second param.
  *
  * See also {@link Ruler.disable}, {@link Ruler.enableOnly}.
  *
  * Returns list of found rule names (if no exception happened).
  */
  enable(list2, ignoreInvalid = false) {
    if (!Array.isArray(list2)) list2 = [list2];
    const result = [];
    list2.forEach((name) => {
      const idx = this.__find__(name);
      if (idx < 0) {
        if (ignoreInvalid) return;
        throw new Error(`Rules manager: invalid rule name ${name}`);
      }
      this.__rules__[idx].enabled = true;
      result.push(name);
    });
    this.__cache__ = null;
    return result;
  }
  /**
  * Enable rules with given names, and disable everything else. If any rule name
  * not found - throw Error. Errors can be disabled by second param.
  *
  * See also {@link Ruler.disable}, {@link Ruler.enable}.
  */
  enableOnly(list2, ignoreInvalid = false) {
    if (!Array.isArray(list2)) list2 = [list2];
    this.__rules__.forEach((rule) => {
      rule.enabled = false;
    });
    this.enable(list2, ignoreInvalid);
  }
  /**
  * Disable rules with given names. If any rule name not found - throw Error.
  * Errors can be disabled by second param.
  *
  * See also {@link Ruler.enable}, {@link Ruler.enableOnly}.
  *
  * Returns list of found rule names (if no exception happened).
  */
  disable(list2, ignoreInvalid = false) {
    if (!Array.isArray(list2)) list2 = [list2];
    const result = [];
    list2.forEach((name) => {
      const idx = this.__find__(name);
      if (idx < 0) {
        if (ignoreInvalid) return;
        throw new Error(`Rules manager: invalid rule name ${name}`);
      }
      this.__rules__[idx].enabled = false;
      result.push(name);
    });
    this.__cache__ = null;
    return result;
  }
  /**
  * Return array of active functions (rules) for given chain name. It analyzes
  * rules configuration, compiles caches if not exists and returns result.
  *
  * Default chain name is `''` (empty string). It can't be skipped. That's
  * done intentionally, to keep signature monomorphic for high speed.
  */
  getRules(chainName) {
    if (!this.__cache__) this.__compile__();
    return this.__cache__[chainName] || [];
  }
};
var default_rules = {};
default_rules.code_inline = function(tokens, idx, options, env, slf) {
  const token = tokens[idx];
  return `<code${slf.renderAttrs(token)}>${escapeHtml(token.content)}</code>`;
};
default_rules.code_block = function(tokens, idx, options, env, slf) {
  const token = tokens[idx];
  return `<pre${slf.renderAttrs(token)}><code>${escapeHtml(tokens[idx].content)}</code></pre>
`;
};
default_rules.fence = function(tokens, idx, options, env, slf) {
  const token = tokens[idx];
  const info = token.info ? unescapeAll(token.info).trim() : "";
  let langName = "";
  let langAttrs = "";
  if (info) {
    const arr = info.split(/(\s+)/g);
    langName = arr[0];
    langAttrs = arr.slice(2).join("");
  }
  let highlighted;
  if (options.highlight) highlighted = options.highlight(token.content, langName, langAttrs) || escapeHtml(token.content);
  else highlighted = escapeHtml(token.content);
  if (highlighted.indexOf("<pre") === 0) return highlighted + "\n";
  if (info) {
    const i4 = token.attrIndex("class");
    const tmpAttrs = token.attrs ? token.attrs.slice() : [];
    if (i4 < 0) tmpAttrs.push(["class", `${options.langPrefix}${langName}`]);
    else {
      tmpAttrs[i4] = [tmpAttrs[i4][0], tmpAttrs[i4][1]];
      tmpAttrs[i4][1] += ` ${options.langPrefix}${langName}`;
    }
    const tmpToken = { attrs: tmpAttrs };
    return `<pre><code${slf.renderAttrs(tmpToken)}>${highlighted}</code></pre>
`;
  }
  return `<pre><code${slf.renderAttrs(token)}>${highlighted}</code></pre>
`;
};
default_rules.image = function(tokens, idx, options, env, slf) {
  const token = tokens[idx];
  token.attrs[token.attrIndex("alt")][1] = slf.renderInlineAsText(token.children, options, env);
  return slf.renderToken(tokens, idx, options);
};
default_rules.hardbreak = function(tokens, idx, options) {
  return options.xhtmlOut ? "<br />\n" : "<br>\n";
};
default_rules.softbreak = function(tokens, idx, options) {
  return options.breaks ? options.xhtmlOut ? "<br />\n" : "<br>\n" : "\n";
};
default_rules.text = function(tokens, idx) {
  return escapeHtml(tokens[idx].content);
};
default_rules.html_block = function(tokens, idx) {
  return tokens[idx].content;
};
default_rules.html_inline = function(tokens, idx) {
  return tokens[idx].content;
};
var Renderer = class {
  constructor() {
    _defineProperty(
      this,
      /**
      * Contains render rules for tokens. Can be updated and extended.
      *
      * See [source code](https://github.com/markdown-it/markdown-it/blob/master/src/renderer.ts)
      * for more details and examples.
      *
      * @example Custom render rules
      * ```javascript
      * import MarkdownIt from 'markdown-it'
      * const md = new MarkdownIt()
      *
      * md.renderer.rules.strong_open  = function () { return '<b>'; };
      * md.renderer.rules.strong_close = function () { return '</b>'; };
      *
      * const result = md.renderInline(...);
      * ```
      *
      * @example Each rule is called as independent static function with fixed signature
      * ```javascript
      * function my_token_render(tokens, idx, options, env, renderer) {
      *   // ...
      *   return renderedHTML;
      * }
      * ```
      */
      "rules",
      Object.assign({}, default_rules)
    );
  }
  /**
  * Render token attributes to string.
  */
  renderAttrs(token) {
    let i4, l4, result;
    if (!token.attrs) return "";
    result = "";
    for (i4 = 0, l4 = token.attrs.length; i4 < l4; i4++) result += ` ${escapeHtml(token.attrs[i4][0])}="${escapeHtml(String(token.attrs[i4][1]))}"`;
    return result;
  }
  /**
  * Default token renderer. Can be overriden by custom function
  * in {@link Renderer.rules}.
  */
  renderToken(tokens, idx, options) {
    const token = tokens[idx];
    let result = "";
    if (token.hidden) return "";
    let prev = idx - 1;
    while (prev >= 0 && tokens[prev].hidden && tokens[prev].nesting === 0) prev--;
    if (token.block && token.nesting !== -1 && prev >= 0 && tokens[prev].hidden && tokens[prev].nesting === -1) result += "\n";
    result += (token.nesting === -1 ? "</" : "<") + token.tag;
    result += this.renderAttrs(token);
    if (token.nesting === 0 && options.xhtmlOut) result += " /";
    let needLf = false;
    if (token.block) {
      needLf = true;
      if (token.nesting === 1) {
        let next = idx + 1;
        while (next < tokens.length && tokens[next].hidden && tokens[next].nesting === 0) next++;
        if (next < tokens.length) {
          const nextToken = tokens[next];
          if (nextToken.type === "inline" || nextToken.hidden) needLf = false;
          else if (nextToken.nesting === -1 && nextToken.tag === token.tag) needLf = false;
        }
      }
    }
    result += needLf ? ">\n" : ">";
    return result;
  }
  /**
  * The same as {@link Renderer.render}, but for single token of `inline` type.
  */
  renderInline(tokens, options, env) {
    let result = "";
    const rules = this.rules;
    for (let i4 = 0, len = tokens.length; i4 < len; i4++) {
      const type = tokens[i4].type;
      if (typeof rules[type] !== "undefined") result += rules[type](tokens, i4, options, env, this);
      else result += this.renderToken(tokens, i4, options);
    }
    return result;
  }
  /**
  * Special kludge for image `alt` attributes to conform CommonMark spec.
  * Don't try to use it! Spec requires to show `alt` content with stripped markup,
  * instead of simple escaping.
  */
  renderInlineAsText(tokens, options, env) {
    let result = "";
    for (let i4 = 0, len = tokens.length; i4 < len; i4++) switch (tokens[i4].type) {
      case "text":
      case "code_inline":
        result += tokens[i4].content;
        break;
      case "image":
        result += this.renderInlineAsText(tokens[i4].children, options, env);
        break;
      case "html_inline":
      case "html_block":
        result += tokens[i4].content;
        break;
      case "softbreak":
      case "hardbreak":
        result += "\n";
    }
    return result;
  }
  /**
  * Takes token stream and generates HTML. Probably, you will never need to call
  * this method directly.
  */
  render(tokens, options, env) {
    let result = "";
    const rules = this.rules;
    for (let i4 = 0, len = tokens.length; i4 < len; i4++) {
      const type = tokens[i4].type;
      if (type === "inline") result += this.renderInline(tokens[i4].children, options, env);
      else if (typeof rules[type] !== "undefined") result += rules[type](tokens, i4, options, env, this);
      else result += this.renderToken(tokens, i4, options);
    }
    return result;
  }
};
var StateCore = class {
  constructor(src, md, env) {
    _defineProperty(this, "tokens", []);
    _defineProperty(this, "inlineMode", false);
    _defineProperty(this, "Token", Token);
    this.src = src;
    this.env = env;
    this.md = md;
  }
};
var UNNORMALIZED_NEWLINE_RE = /\r\n?/g;
var NULL_RE = /\0/g;
function normalize(state) {
  let str;
  str = state.src.replace(UNNORMALIZED_NEWLINE_RE, "\n");
  str = str.replace(NULL_RE, "\uFFFD");
  state.src = str;
}
function block(state) {
  let token;
  if (state.inlineMode) {
    token = new state.Token("inline", "", 0);
    token.content = state.src;
    token.map = [0, 1];
    token.children = [];
    state.tokens.push(token);
  } else state.md.block.parse(state.src, state.md, state.env, state.tokens);
}
function strip_references(state) {
  const tokens = state.tokens;
  let last = 0;
  for (let curr = 0; curr < tokens.length; curr++) {
    if (tokens[curr].type === "reference_definition") continue;
    if (curr !== last) tokens[last] = tokens[curr];
    last++;
  }
  if (tokens.length !== last) tokens.length = last;
}
function inline(state) {
  const tokens = state.tokens;
  for (let i4 = 0, l4 = tokens.length; i4 < l4; i4++) {
    const tok = tokens[i4];
    if (tok.type === "inline") state.md.inline.parse(tok.content, state.md, state.env, tok.children);
  }
}
function isLinkOpen$1(str) {
  return /^<a[>\s]/i.test(str);
}
function isLinkClose$1(str) {
  return /^<\/a\s*>/i.test(str);
}
function linkify$1(state) {
  const blockTokens = state.tokens;
  if (!state.md.options.linkify) return;
  for (let j5 = 0, l4 = blockTokens.length; j5 < l4; j5++) {
    if (blockTokens[j5].type !== "inline" || !state.md.linkify.test(blockTokens[j5].content)) continue;
    const tokens = blockTokens[j5].children;
    const replacements = [];
    let htmlLinkLevel = 0;
    for (let i4 = tokens.length - 1; i4 >= 0; i4--) {
      const currentToken = tokens[i4];
      if (currentToken.type === "link_close") {
        i4--;
        while (tokens[i4].level !== currentToken.level && tokens[i4].type !== "link_open") i4--;
        continue;
      }
      if (currentToken.type === "html_inline") {
        if (isLinkOpen$1(currentToken.content) && htmlLinkLevel > 0) htmlLinkLevel--;
        if (isLinkClose$1(currentToken.content)) htmlLinkLevel++;
      }
      if (htmlLinkLevel > 0) continue;
      if (currentToken.type === "text" && state.md.linkify.test(currentToken.content)) {
        const text2 = currentToken.content;
        let links = state.md.linkify.match(text2);
        const nodes = [];
        let level = currentToken.level;
        let lastPos = 0;
        if (links.length > 0 && links[0].index === 0 && i4 > 0 && tokens[i4 - 1].type === "text_special") links = links.slice(1);
        for (let ln2 = 0; ln2 < links.length; ln2++) {
          const url = links[ln2].url;
          const fullUrl = state.md.normalizeLink(url);
          if (!state.md.validateLink(fullUrl)) continue;
          let urlText = links[ln2].text;
          if (!links[ln2].schema) urlText = state.md.normalizeLinkText(`http://${urlText}`).replace(/^http:\/\//, "");
          else if (links[ln2].schema === "mailto:" && !/^mailto:/i.test(urlText)) urlText = state.md.normalizeLinkText(`mailto:${urlText}`).replace(/^mailto:/, "");
          else urlText = state.md.normalizeLinkText(urlText);
          const pos = links[ln2].index;
          if (pos > lastPos) {
            const token = new state.Token("text", "", 0);
            token.content = text2.slice(lastPos, pos);
            token.level = level;
            nodes.push(token);
          }
          const token_o = new state.Token("link_open", "a", 1);
          token_o.attrs = [["href", fullUrl]];
          token_o.level = level++;
          token_o.markup = "linkify";
          token_o.info = "auto";
          nodes.push(token_o);
          const token_t = new state.Token("text", "", 0);
          token_t.content = urlText;
          token_t.level = level;
          nodes.push(token_t);
          const token_c = new state.Token("link_close", "a", -1);
          token_c.level = --level;
          token_c.markup = "linkify";
          token_c.info = "auto";
          nodes.push(token_c);
          lastPos = links[ln2].lastIndex;
        }
        if (lastPos < text2.length) {
          const token = new state.Token("text", "", 0);
          token.content = text2.slice(lastPos);
          token.level = level;
          nodes.push(token);
        }
        replacements.push({
          index: i4,
          nodes
        });
      }
    }
    if (replacements.length > 0) {
      let newTokensLength = tokens.length;
      for (const replacement of replacements) newTokensLength += replacement.nodes.length - 1;
      const newTokens = new Array(newTokensLength);
      let replacementIndex = 0;
      let newTokenIndex = 0;
      replacements.reverse();
      for (let i4 = 0; i4 < tokens.length; i4++) {
        const replacement = replacements[replacementIndex];
        if ((replacement === null || replacement === void 0 ? void 0 : replacement.index) === i4) {
          for (const node of replacement.nodes) newTokens[newTokenIndex++] = node;
          replacementIndex++;
        } else newTokens[newTokenIndex++] = tokens[i4];
      }
      blockTokens[j5].children = newTokens;
    }
  }
}
var RARE_RE = /\+-|\.\.|\?\?\?\?|!!!!|,,|--/;
var SCOPED_ABBR_TEST_RE = /\((c|tm|r)\)/i;
var SCOPED_ABBR_RE = /\((c|tm|r)\)/gi;
var SCOPED_ABBR = {
  c: "\xA9",
  r: "\xAE",
  tm: "\u2122"
};
function replaceFn(match, name) {
  return SCOPED_ABBR[name.toLowerCase()];
}
function replace_scoped(inlineTokens) {
  let inside_autolink = 0;
  for (let i4 = inlineTokens.length - 1; i4 >= 0; i4--) {
    const token = inlineTokens[i4];
    if (token.type === "text" && !inside_autolink) token.content = token.content.replace(SCOPED_ABBR_RE, replaceFn);
    if (token.type === "link_open" && token.info === "auto") inside_autolink--;
    if (token.type === "link_close" && token.info === "auto") inside_autolink++;
  }
}
function replace_rare(inlineTokens) {
  let inside_autolink = 0;
  for (let i4 = inlineTokens.length - 1; i4 >= 0; i4--) {
    const token = inlineTokens[i4];
    if (token.type === "text" && !inside_autolink) {
      if (RARE_RE.test(token.content)) token.content = token.content.replace(/\+-/g, "\xB1").replace(/\.{2,}/g, "\u2026").replace(/([?!])…/g, "$1..").replace(/([?!]){4,}/g, "$1$1$1").replace(/,{2,}/g, ",").replace(/(^|[^-])---(?=[^-]|$)/gm, "$1\u2014").replace(/(^|\s)--(?=\s|$)/gm, "$1\u2013").replace(/(^|[^-\s])--(?=[^-\s]|$)/gm, "$1\u2013");
    }
    if (token.type === "link_open" && token.info === "auto") inside_autolink--;
    if (token.type === "link_close" && token.info === "auto") inside_autolink++;
  }
}
function replace(state) {
  let blkIdx;
  if (!state.md.options.typographer) return;
  for (blkIdx = state.tokens.length - 1; blkIdx >= 0; blkIdx--) {
    if (state.tokens[blkIdx].type !== "inline") continue;
    if (SCOPED_ABBR_TEST_RE.test(state.tokens[blkIdx].content)) replace_scoped(state.tokens[blkIdx].children);
    if (RARE_RE.test(state.tokens[blkIdx].content)) replace_rare(state.tokens[blkIdx].children);
  }
}
var QUOTE_TEST_RE = /['"]/;
var QUOTE_RE = /['"]/g;
var APOSTROPHE = "\u2019";
var MAX_OPENERS = 1e3;
function truncateStack(stack, heads, length) {
  while (stack.length > length) {
    const item = stack.pop();
    if (item.isSingleQuote) heads.single = item.prevSameQuoteIdx;
    else heads.double = item.prevSameQuoteIdx;
  }
}
function addReplacement(replacements, tokenIdx, pos, ch) {
  if (!replacements[tokenIdx]) replacements[tokenIdx] = [];
  replacements[tokenIdx].push({
    pos,
    ch
  });
}
function applyReplacements(str, replacements) {
  let result = "";
  let lastPos = 0;
  replacements.sort((a5, b3) => a5.pos - b3.pos);
  for (let i4 = 0; i4 < replacements.length; i4++) {
    const replacement = replacements[i4];
    result += str.slice(lastPos, replacement.pos) + replacement.ch;
    lastPos = replacement.pos + 1;
  }
  return result + str.slice(lastPos);
}
function process_inlines(tokens, state) {
  let j5;
  const stack = [];
  const heads = {
    single: -1,
    double: -1
  };
  const replacements = {};
  for (let i4 = 0; i4 < tokens.length; i4++) {
    const token = tokens[i4];
    const thisLevel = tokens[i4].level;
    for (j5 = stack.length - 1; j5 >= 0; j5--) if (stack[j5].level <= thisLevel) break;
    truncateStack(stack, heads, j5 + 1);
    if (token.type !== "text") continue;
    const text2 = token.content;
    let pos = 0;
    const max = text2.length;
    OUTER: while (pos < max) {
      QUOTE_RE.lastIndex = pos;
      const t4 = QUOTE_RE.exec(text2);
      if (!t4) break;
      let canOpen = true;
      let canClose = true;
      pos = t4.index + 1;
      const isSingle = t4[0] === "'";
      let lastChar = 32;
      if (t4.index - 1 >= 0) lastChar = text2.charCodeAt(t4.index - 1);
      else for (j5 = i4 - 1; j5 >= 0; j5--) {
        if (tokens[j5].type === "softbreak" || tokens[j5].type === "hardbreak") break;
        if (!tokens[j5].content) continue;
        lastChar = tokens[j5].content.charCodeAt(tokens[j5].content.length - 1);
        break;
      }
      let nextChar = 32;
      if (pos < max) nextChar = text2.charCodeAt(pos);
      else for (j5 = i4 + 1; j5 < tokens.length; j5++) {
        if (tokens[j5].type === "softbreak" || tokens[j5].type === "hardbreak") break;
        if (!tokens[j5].content) continue;
        nextChar = tokens[j5].content.charCodeAt(0);
        break;
      }
      const isLastPunctChar = isMdAsciiPunct(lastChar) || isPunctCharCode(lastChar);
      const isNextPunctChar = isMdAsciiPunct(nextChar) || isPunctCharCode(nextChar);
      const isLastWhiteSpace = isWhiteSpace(lastChar);
      const isNextWhiteSpace = isWhiteSpace(nextChar);
      if (isNextWhiteSpace) canOpen = false;
      else if (isNextPunctChar) {
        if (!(isLastWhiteSpace || isLastPunctChar)) canOpen = false;
      }
      if (isLastWhiteSpace) canClose = false;
      else if (isLastPunctChar) {
        if (!(isNextWhiteSpace || isNextPunctChar)) canClose = false;
      }
      if (nextChar === 34 && t4[0] === '"') {
        if (lastChar >= 48 && lastChar <= 57) canClose = canOpen = false;
      }
      if (canOpen && canClose) {
        canOpen = isLastPunctChar;
        canClose = isNextPunctChar;
      }
      if (!canOpen && !canClose) {
        if (isSingle) addReplacement(replacements, i4, t4.index, APOSTROPHE);
        continue;
      }
      if (canClose) {
        j5 = isSingle ? heads.single : heads.double;
        if (j5 >= 0 && stack[j5].level === thisLevel) {
          const item = stack[j5];
          let openQuote;
          let closeQuote;
          if (isSingle) {
            openQuote = state.md.options.quotes[2];
            closeQuote = state.md.options.quotes[3];
          } else {
            openQuote = state.md.options.quotes[0];
            closeQuote = state.md.options.quotes[1];
          }
          addReplacement(replacements, i4, t4.index, closeQuote);
          addReplacement(replacements, item.tokenIdx, item.contentPos, openQuote);
          truncateStack(stack, heads, j5);
          continue OUTER;
        }
      }
      if (canOpen) {
        if (stack.length >= MAX_OPENERS) return;
        stack.push({
          tokenIdx: i4,
          contentPos: t4.index,
          isSingleQuote: isSingle,
          level: thisLevel,
          prevSameQuoteIdx: isSingle ? heads.single : heads.double
        });
        if (isSingle) heads.single = stack.length - 1;
        else heads.double = stack.length - 1;
      } else if (canClose && isSingle) addReplacement(replacements, i4, t4.index, APOSTROPHE);
    }
  }
  Object.keys(replacements).forEach(function(tokenIdx) {
    const idx = Number(tokenIdx);
    tokens[idx].content = applyReplacements(tokens[idx].content, replacements[tokenIdx]);
  });
}
function smartquotes(state) {
  if (!state.md.options.typographer) return;
  for (let blkIdx = state.tokens.length - 1; blkIdx >= 0; blkIdx--) {
    if (state.tokens[blkIdx].type !== "inline" || !QUOTE_TEST_RE.test(state.tokens[blkIdx].content)) continue;
    process_inlines(state.tokens[blkIdx].children, state);
  }
}
function join_alt(tokens) {
  let curr, last;
  const max = tokens.length;
  for (curr = 0; curr < max; curr++) if (tokens[curr].type === "text_special") tokens[curr].type = "text";
  for (curr = last = 0; curr < max; curr++) if (tokens[curr].type === "text" && curr + 1 < max && tokens[curr + 1].type === "text") tokens[curr + 1].content = tokens[curr].content + tokens[curr + 1].content;
  else {
    if (curr !== last) tokens[last] = tokens[curr];
    last++;
  }
  if (curr !== last) tokens.length = last;
}
function text_join(state) {
  let curr, last;
  const blockTokens = state.tokens;
  const l4 = blockTokens.length;
  for (let j5 = 0; j5 < l4; j5++) {
    if (blockTokens[j5].type !== "inline") continue;
    const tokens = blockTokens[j5].children;
    const max = tokens.length;
    for (curr = 0; curr < max; curr++) {
      if (tokens[curr].type === "text_special") tokens[curr].type = "text";
      if (tokens[curr].children) join_alt(tokens[curr].children);
    }
    for (curr = last = 0; curr < max; curr++) if (tokens[curr].type === "text" && curr + 1 < max && tokens[curr + 1].type === "text") tokens[curr + 1].content = tokens[curr].content + tokens[curr + 1].content;
    else {
      if (curr !== last) tokens[last] = tokens[curr];
      last++;
    }
    if (curr !== last) tokens.length = last;
  }
}
var _rules$2 = [
  ["normalize", normalize],
  ["block", block],
  ["strip_references", strip_references],
  ["inline", inline],
  ["linkify", linkify$1],
  ["replacements", replace],
  ["smartquotes", smartquotes],
  ["text_join", text_join]
];
var ParserCore = class {
  constructor() {
    _defineProperty(
      this,
      /**
      * {@link Ruler} instance. Keep configuration of core rules.
      */
      "ruler",
      new Ruler()
    );
    _defineProperty(this, "State", StateCore);
    for (let i4 = 0; i4 < _rules$2.length; i4++) this.ruler.push(_rules$2[i4][0], _rules$2[i4][1]);
  }
  /**
  * Executes core chain rules.
  */
  process(state) {
    const rules = this.ruler.getRules("");
    for (let i4 = 0, l4 = rules.length; i4 < l4; i4++) rules[i4](state);
  }
};
var StateBlock = class {
  constructor(src, md, env, tokens) {
    _defineProperty(this, "bMarks", []);
    _defineProperty(this, "eMarks", []);
    _defineProperty(this, "tShift", []);
    _defineProperty(this, "sCount", []);
    _defineProperty(this, "bsCount", []);
    _defineProperty(this, "blkIndent", 0);
    _defineProperty(this, "line", 0);
    _defineProperty(this, "lineMax", 0);
    _defineProperty(this, "tight", false);
    _defineProperty(this, "listIndent", -1);
    _defineProperty(this, "parentType", "root");
    _defineProperty(this, "level", 0);
    _defineProperty(this, "Token", Token);
    this.src = src;
    this.md = md;
    this.env = env;
    this.tokens = tokens;
    const s3 = this.src;
    for (let start2 = 0, pos = 0, indent = 0, offset = 0, len = s3.length, indent_found = false; pos < len; pos++) {
      const ch = s3.charCodeAt(pos);
      if (!indent_found) {
        if (isSpace(ch)) {
          indent++;
          if (ch === 9) offset += 4 - offset % 4;
          else offset++;
          continue;
        } else indent_found = true;
      }
      if (ch === 10 || pos === len - 1) {
        if (ch !== 10) pos++;
        this.bMarks.push(start2);
        this.eMarks.push(pos);
        this.tShift.push(indent);
        this.sCount.push(offset);
        this.bsCount.push(0);
        indent_found = false;
        indent = 0;
        offset = 0;
        start2 = pos + 1;
      }
    }
    this.bMarks.push(s3.length);
    this.eMarks.push(s3.length);
    this.tShift.push(0);
    this.sCount.push(0);
    this.bsCount.push(0);
    this.lineMax = this.bMarks.length - 1;
  }
  push(type, tag, nesting) {
    const token = new Token(type, tag, nesting);
    token.block = true;
    if (nesting < 0) this.level--;
    token.level = this.level;
    if (nesting > 0) this.level++;
    this.tokens.push(token);
    return token;
  }
  isEmpty(line) {
    return this.bMarks[line] + this.tShift[line] >= this.eMarks[line];
  }
  skipEmptyLines(from) {
    for (let max = this.lineMax; from < max; from++) if (this.bMarks[from] + this.tShift[from] < this.eMarks[from]) break;
    return from;
  }
  skipSpaces(pos) {
    for (let max = this.src.length; pos < max; pos++) if (!isSpace(this.src.charCodeAt(pos))) break;
    return pos;
  }
  skipSpacesBack(pos, min) {
    if (pos <= min) return pos;
    while (pos > min) if (!isSpace(this.src.charCodeAt(--pos))) return pos + 1;
    return pos;
  }
  skipChars(pos, code3) {
    for (let max = this.src.length; pos < max; pos++) if (this.src.charCodeAt(pos) !== code3) break;
    return pos;
  }
  skipCharsBack(pos, code3, min) {
    if (pos <= min) return pos;
    while (pos > min) if (code3 !== this.src.charCodeAt(--pos)) return pos + 1;
    return pos;
  }
  getLines(begin, end, indent, keepLastLF) {
    if (begin >= end) return "";
    const queue = new Array(end - begin);
    for (let i4 = 0, line = begin; line < end; line++, i4++) {
      let lineIndent = 0;
      const lineStart = this.bMarks[line];
      let first = lineStart;
      let last;
      if (line + 1 < end || keepLastLF) last = this.eMarks[line] + 1;
      else last = this.eMarks[line];
      while (first < last && lineIndent < indent) {
        const ch = this.src.charCodeAt(first);
        if (isSpace(ch)) {
          if (ch === 9) lineIndent += 4 - (lineIndent + this.bsCount[line]) % 4;
          else lineIndent++;
        } else if (first - lineStart < this.tShift[line]) lineIndent++;
        else break;
        first++;
      }
      if (lineIndent > indent) queue[i4] = new Array(lineIndent - indent + 1).join(" ") + this.src.slice(first, last);
      else queue[i4] = this.src.slice(first, last);
    }
    return queue.join("");
  }
};
var MAX_AUTOCOMPLETED_CELLS = 65536;
function getLine(state, line) {
  const pos = state.bMarks[line] + state.tShift[line];
  const max = state.eMarks[line];
  return state.src.slice(pos, max);
}
function escapedSplit(str) {
  const result = [];
  const max = str.length;
  let pos = 0;
  let ch = str.charCodeAt(pos);
  let isEscaped = false;
  let lastPos = 0;
  let current = "";
  while (pos < max) {
    if (ch === 124) {
      if (!isEscaped) {
        result.push(current + str.substring(lastPos, pos));
        current = "";
        lastPos = pos + 1;
      } else {
        current += str.substring(lastPos, pos - 1);
        lastPos = pos;
      }
    }
    isEscaped = ch === 92;
    pos++;
    ch = str.charCodeAt(pos);
  }
  result.push(current + str.substring(lastPos));
  return result;
}
function table(state, startLine, endLine, silent) {
  if (startLine + 2 > endLine) return false;
  let nextLine = startLine + 1;
  if (state.sCount[nextLine] < state.blkIndent) return false;
  if (state.sCount[nextLine] - state.blkIndent >= 4) return false;
  let pos = state.bMarks[nextLine] + state.tShift[nextLine];
  if (pos >= state.eMarks[nextLine]) return false;
  const firstCh = state.src.charCodeAt(pos++);
  if (firstCh !== 124 && firstCh !== 45 && firstCh !== 58) return false;
  if (pos >= state.eMarks[nextLine]) return false;
  const secondCh = state.src.charCodeAt(pos++);
  if (secondCh !== 124 && secondCh !== 45 && secondCh !== 58 && !isSpace(secondCh)) return false;
  if (firstCh === 45 && isSpace(secondCh)) return false;
  while (pos < state.eMarks[nextLine]) {
    const ch = state.src.charCodeAt(pos);
    if (ch !== 124 && ch !== 45 && ch !== 58 && !isSpace(ch)) return false;
    pos++;
  }
  let lineText = getLine(state, startLine + 1);
  let columns = lineText.split("|");
  const aligns = [];
  for (let i4 = 0; i4 < columns.length; i4++) {
    const t4 = columns[i4].trim();
    if (!t4) {
      if (i4 === 0 || i4 === columns.length - 1) continue;
      else return false;
    }
    if (!/^:?-+:?$/.test(t4)) return false;
    if (t4.charCodeAt(t4.length - 1) === 58) aligns.push(t4.charCodeAt(0) === 58 ? "center" : "right");
    else if (t4.charCodeAt(0) === 58) aligns.push("left");
    else aligns.push("");
  }
  lineText = getLine(state, startLine).trim();
  if (lineText.indexOf("|") === -1) return false;
  if (state.sCount[startLine] - state.blkIndent >= 4) return false;
  columns = escapedSplit(lineText);
  if (columns.length && columns[0] === "") columns.shift();
  if (columns.length && columns[columns.length - 1] === "") columns.pop();
  const columnCount = columns.length;
  if (columnCount === 0 || columnCount !== aligns.length) return false;
  if (silent) return true;
  const oldParentType = state.parentType;
  state.parentType = "table";
  const terminatorRules = state.md.block.ruler.getRules("blockquote");
  const token_to = state.push("table_open", "table", 1);
  const tableLines = [startLine, 0];
  token_to.map = tableLines;
  const token_tho = state.push("thead_open", "thead", 1);
  token_tho.map = [startLine, startLine + 1];
  const token_htro = state.push("tr_open", "tr", 1);
  token_htro.map = [startLine, startLine + 1];
  for (let i4 = 0; i4 < columns.length; i4++) {
    const token_ho = state.push("th_open", "th", 1);
    if (aligns[i4]) token_ho.attrs = [["style", `text-align:${aligns[i4]}`]];
    const token_il = state.push("inline", "", 0);
    token_il.content = columns[i4].trim();
    token_il.children = [];
    state.push("th_close", "th", -1);
  }
  state.push("tr_close", "tr", -1);
  state.push("thead_close", "thead", -1);
  let tbodyLines;
  let autocompletedCells = 0;
  for (nextLine = startLine + 2; nextLine < endLine; nextLine++) {
    if (state.sCount[nextLine] < state.blkIndent) break;
    let terminate = false;
    for (let i4 = 0, l4 = terminatorRules.length; i4 < l4; i4++) if (terminatorRules[i4](state, nextLine, endLine, true)) {
      terminate = true;
      break;
    }
    if (terminate) break;
    lineText = getLine(state, nextLine).trim();
    if (!lineText) break;
    if (state.sCount[nextLine] - state.blkIndent >= 4) break;
    columns = escapedSplit(lineText);
    if (columns.length && columns[0] === "") columns.shift();
    if (columns.length && columns[columns.length - 1] === "") columns.pop();
    autocompletedCells += columnCount - columns.length;
    if (autocompletedCells > MAX_AUTOCOMPLETED_CELLS) break;
    if (nextLine === startLine + 2) {
      const token_tbo = state.push("tbody_open", "tbody", 1);
      token_tbo.map = tbodyLines = [startLine + 2, 0];
    }
    const token_tro = state.push("tr_open", "tr", 1);
    token_tro.map = [nextLine, nextLine + 1];
    for (let i4 = 0; i4 < columnCount; i4++) {
      const token_tdo = state.push("td_open", "td", 1);
      if (aligns[i4]) token_tdo.attrs = [["style", `text-align:${aligns[i4]}`]];
      const token_il = state.push("inline", "", 0);
      token_il.content = columns[i4] ? columns[i4].trim() : "";
      token_il.children = [];
      state.push("td_close", "td", -1);
    }
    state.push("tr_close", "tr", -1);
  }
  if (tbodyLines) {
    state.push("tbody_close", "tbody", -1);
    tbodyLines[1] = nextLine;
  }
  state.push("table_close", "table", -1);
  tableLines[1] = nextLine;
  state.parentType = oldParentType;
  state.line = nextLine;
  return true;
}
function code(state, startLine, endLine) {
  if (state.sCount[startLine] - state.blkIndent < 4) return false;
  let nextLine = startLine + 1;
  let last = nextLine;
  while (nextLine < endLine) {
    if (state.isEmpty(nextLine)) {
      nextLine++;
      continue;
    }
    if (state.sCount[nextLine] - state.blkIndent >= 4) {
      nextLine++;
      last = nextLine;
      continue;
    }
    break;
  }
  state.line = last;
  const token = state.push("code_block", "code", 0);
  token.content = state.getLines(startLine, last, 4 + state.blkIndent, false) + "\n";
  token.map = [startLine, state.line];
  return true;
}
function fence(state, startLine, endLine, silent) {
  let pos = state.bMarks[startLine] + state.tShift[startLine];
  let max = state.eMarks[startLine];
  if (state.sCount[startLine] - state.blkIndent >= 4) return false;
  if (pos + 3 > max) return false;
  const marker = state.src.charCodeAt(pos);
  if (marker !== 126 && marker !== 96) return false;
  let mem = pos;
  pos = state.skipChars(pos, marker);
  let len = pos - mem;
  if (len < 3) return false;
  const markup = state.src.slice(mem, pos);
  const params = state.src.slice(pos, max);
  if (marker === 96) {
    if (params.indexOf(String.fromCharCode(marker)) >= 0) return false;
  }
  if (silent) return true;
  let nextLine = startLine;
  let haveEndMarker = false;
  for (; ; ) {
    nextLine++;
    if (nextLine >= endLine) break;
    pos = mem = state.bMarks[nextLine] + state.tShift[nextLine];
    max = state.eMarks[nextLine];
    if (pos < max && state.sCount[nextLine] < state.blkIndent) break;
    if (state.src.charCodeAt(pos) !== marker) continue;
    if (state.sCount[nextLine] - state.blkIndent >= 4) continue;
    pos = state.skipChars(pos, marker);
    if (pos - mem < len) continue;
    pos = state.skipSpaces(pos);
    if (pos < max) continue;
    haveEndMarker = true;
    break;
  }
  len = state.sCount[startLine];
  state.line = nextLine + (haveEndMarker ? 1 : 0);
  const token = state.push("fence", "code", 0);
  token.info = params;
  token.content = state.getLines(startLine + 1, nextLine, len, true);
  token.markup = markup;
  token.map = [startLine, state.line];
  return true;
}
function blockquote(state, startLine, endLine, silent) {
  let pos = state.bMarks[startLine] + state.tShift[startLine];
  let max = state.eMarks[startLine];
  const oldLineMax = state.lineMax;
  if (state.sCount[startLine] - state.blkIndent >= 4) return false;
  if (state.src.charCodeAt(pos) !== 62) return false;
  if (silent) return true;
  const oldBMarks = [];
  const oldBSCount = [];
  const oldSCount = [];
  const oldTShift = [];
  const terminatorRules = state.md.block.ruler.getRules("blockquote");
  const oldParentType = state.parentType;
  state.parentType = "blockquote";
  let lastLineEmpty = false;
  let nextLine;
  for (nextLine = startLine; nextLine < endLine; nextLine++) {
    const isOutdented = state.sCount[nextLine] < state.blkIndent;
    pos = state.bMarks[nextLine] + state.tShift[nextLine];
    max = state.eMarks[nextLine];
    if (pos >= max) break;
    if (state.src.charCodeAt(pos++) === 62 && !isOutdented) {
      let initial = state.sCount[nextLine] + 1;
      let spaceAfterMarker;
      let adjustTab;
      if (state.src.charCodeAt(pos) === 32) {
        pos++;
        initial++;
        adjustTab = false;
        spaceAfterMarker = true;
      } else if (state.src.charCodeAt(pos) === 9) {
        spaceAfterMarker = true;
        if ((state.bsCount[nextLine] + initial) % 4 === 3) {
          pos++;
          initial++;
          adjustTab = false;
        } else adjustTab = true;
      } else spaceAfterMarker = false;
      let offset = initial;
      oldBMarks.push(state.bMarks[nextLine]);
      state.bMarks[nextLine] = pos;
      while (pos < max) {
        const ch = state.src.charCodeAt(pos);
        if (isSpace(ch)) {
          if (ch === 9) offset += 4 - (offset + state.bsCount[nextLine] + (adjustTab ? 1 : 0)) % 4;
          else offset++;
        } else break;
        pos++;
      }
      lastLineEmpty = pos >= max;
      oldBSCount.push(state.bsCount[nextLine]);
      state.bsCount[nextLine] = state.sCount[nextLine] + 1 + (spaceAfterMarker ? 1 : 0);
      oldSCount.push(state.sCount[nextLine]);
      state.sCount[nextLine] = offset - initial;
      oldTShift.push(state.tShift[nextLine]);
      state.tShift[nextLine] = pos - state.bMarks[nextLine];
      continue;
    }
    if (lastLineEmpty) break;
    let terminate = false;
    for (let i4 = 0, l4 = terminatorRules.length; i4 < l4; i4++) if (terminatorRules[i4](state, nextLine, endLine, true)) {
      terminate = true;
      break;
    }
    if (terminate) {
      state.lineMax = nextLine;
      if (state.blkIndent !== 0) {
        oldBMarks.push(state.bMarks[nextLine]);
        oldBSCount.push(state.bsCount[nextLine]);
        oldTShift.push(state.tShift[nextLine]);
        oldSCount.push(state.sCount[nextLine]);
        state.sCount[nextLine] -= state.blkIndent;
      }
      break;
    }
    oldBMarks.push(state.bMarks[nextLine]);
    oldBSCount.push(state.bsCount[nextLine]);
    oldTShift.push(state.tShift[nextLine]);
    oldSCount.push(state.sCount[nextLine]);
    state.sCount[nextLine] = -1;
  }
  const oldIndent = state.blkIndent;
  state.blkIndent = 0;
  const token_o = state.push("blockquote_open", "blockquote", 1);
  token_o.markup = ">";
  const lines = [startLine, 0];
  token_o.map = lines;
  state.md.block.tokenize(state, startLine, nextLine);
  const token_c = state.push("blockquote_close", "blockquote", -1);
  token_c.markup = ">";
  state.lineMax = oldLineMax;
  state.parentType = oldParentType;
  lines[1] = state.line;
  for (let i4 = 0; i4 < oldTShift.length; i4++) {
    state.bMarks[i4 + startLine] = oldBMarks[i4];
    state.tShift[i4 + startLine] = oldTShift[i4];
    state.sCount[i4 + startLine] = oldSCount[i4];
    state.bsCount[i4 + startLine] = oldBSCount[i4];
  }
  state.blkIndent = oldIndent;
  return true;
}
function hr(state, startLine, endLine, silent) {
  const max = state.eMarks[startLine];
  if (state.sCount[startLine] - state.blkIndent >= 4) return false;
  let pos = state.bMarks[startLine] + state.tShift[startLine];
  const marker = state.src.charCodeAt(pos++);
  if (marker !== 42 && marker !== 45 && marker !== 95) return false;
  let cnt = 1;
  while (pos < max) {
    const ch = state.src.charCodeAt(pos++);
    if (ch !== marker && !isSpace(ch)) return false;
    if (ch === marker) cnt++;
  }
  if (cnt < 3) return false;
  if (silent) return true;
  state.line = startLine + 1;
  const token = state.push("hr", "hr", 0);
  token.map = [startLine, state.line];
  token.markup = Array(cnt + 1).join(String.fromCharCode(marker));
  return true;
}
function skipBulletListMarker(state, startLine) {
  const max = state.eMarks[startLine];
  let pos = state.bMarks[startLine] + state.tShift[startLine];
  const marker = state.src.charCodeAt(pos++);
  if (marker !== 42 && marker !== 45 && marker !== 43) return -1;
  if (pos < max) {
    if (!isSpace(state.src.charCodeAt(pos))) return -1;
  }
  return pos;
}
function skipOrderedListMarker(state, startLine) {
  const start2 = state.bMarks[startLine] + state.tShift[startLine];
  const max = state.eMarks[startLine];
  let pos = start2;
  if (pos + 1 >= max) return -1;
  let ch = state.src.charCodeAt(pos++);
  if (ch < 48 || ch > 57) return -1;
  for (; ; ) {
    if (pos >= max) return -1;
    ch = state.src.charCodeAt(pos++);
    if (ch >= 48 && ch <= 57) {
      if (pos - start2 >= 10) return -1;
      continue;
    }
    if (ch === 41 || ch === 46) break;
    return -1;
  }
  if (pos < max) {
    ch = state.src.charCodeAt(pos);
    if (!isSpace(ch)) return -1;
  }
  return pos;
}
function markTightParagraphs(state, idx) {
  const level = state.level + 2;
  for (let i4 = idx + 2, l4 = state.tokens.length - 2; i4 < l4; i4++) if (state.tokens[i4].level === level && state.tokens[i4].type === "paragraph_open") {
    state.tokens[i4 + 2].hidden = true;
    state.tokens[i4].hidden = true;
    i4 += 2;
  }
}
function list(state, startLine, endLine, silent) {
  let max, pos, start2, token;
  let nextLine = startLine;
  let tight = true;
  if (state.sCount[nextLine] - state.blkIndent >= 4) return false;
  if (state.listIndent >= 0 && state.sCount[nextLine] - state.listIndent >= 4 && state.sCount[nextLine] < state.blkIndent) return false;
  let isTerminatingParagraph = false;
  if (silent && state.parentType === "paragraph") {
    if (state.sCount[nextLine] >= state.blkIndent) isTerminatingParagraph = true;
  }
  let isOrdered;
  let markerValue;
  let posAfterMarker;
  if ((posAfterMarker = skipOrderedListMarker(state, nextLine)) >= 0) {
    isOrdered = true;
    start2 = state.bMarks[nextLine] + state.tShift[nextLine];
    markerValue = Number(state.src.slice(start2, posAfterMarker - 1));
    if (isTerminatingParagraph && markerValue !== 1) return false;
  } else if ((posAfterMarker = skipBulletListMarker(state, nextLine)) >= 0) isOrdered = false;
  else return false;
  if (isTerminatingParagraph) {
    if (state.skipSpaces(posAfterMarker) >= state.eMarks[nextLine]) return false;
  }
  if (silent) return true;
  const markerCharCode = state.src.charCodeAt(posAfterMarker - 1);
  const listTokIdx = state.tokens.length;
  if (isOrdered) {
    token = state.push("ordered_list_open", "ol", 1);
    if (markerValue !== 1) token.attrs = [["start", markerValue]];
  } else token = state.push("bullet_list_open", "ul", 1);
  const listLines = [nextLine, 0];
  token.map = listLines;
  token.markup = String.fromCharCode(markerCharCode);
  let prevEmptyEnd = false;
  const terminatorRules = state.md.block.ruler.getRules("list");
  const oldParentType = state.parentType;
  state.parentType = "list";
  while (nextLine < endLine) {
    pos = posAfterMarker;
    max = state.eMarks[nextLine];
    const initial = state.sCount[nextLine] + posAfterMarker - (state.bMarks[nextLine] + state.tShift[nextLine]);
    let offset = initial;
    while (pos < max) {
      const ch = state.src.charCodeAt(pos);
      if (ch === 9) offset += 4 - (offset + state.bsCount[nextLine]) % 4;
      else if (ch === 32) offset++;
      else break;
      pos++;
    }
    const contentStart = pos;
    let indentAfterMarker;
    if (contentStart >= max) indentAfterMarker = 1;
    else indentAfterMarker = offset - initial;
    if (indentAfterMarker > 4) indentAfterMarker = 1;
    const indent = initial + indentAfterMarker;
    token = state.push("list_item_open", "li", 1);
    token.markup = String.fromCharCode(markerCharCode);
    const itemLines = [nextLine, 0];
    token.map = itemLines;
    if (isOrdered) token.info = state.src.slice(start2, posAfterMarker - 1);
    const oldTight = state.tight;
    const oldTShift = state.tShift[nextLine];
    const oldSCount = state.sCount[nextLine];
    const oldListIndent = state.listIndent;
    state.listIndent = state.blkIndent;
    state.blkIndent = indent;
    state.tight = true;
    state.tShift[nextLine] = contentStart - state.bMarks[nextLine];
    state.sCount[nextLine] = offset;
    if (contentStart >= max && state.isEmpty(nextLine + 1)) state.line = Math.min(state.line + 2, endLine);
    else state.md.block.tokenize(state, nextLine, endLine);
    if (!state.tight || prevEmptyEnd) tight = false;
    prevEmptyEnd = state.line - nextLine > 1 && state.isEmpty(state.line - 1);
    state.blkIndent = state.listIndent;
    state.listIndent = oldListIndent;
    state.tShift[nextLine] = oldTShift;
    state.sCount[nextLine] = oldSCount;
    state.tight = oldTight;
    token = state.push("list_item_close", "li", -1);
    token.markup = String.fromCharCode(markerCharCode);
    nextLine = state.line;
    itemLines[1] = nextLine;
    if (nextLine >= endLine) break;
    if (state.sCount[nextLine] < state.blkIndent) break;
    if (state.sCount[nextLine] - state.blkIndent >= 4) break;
    let terminate = false;
    for (let i4 = 0, l4 = terminatorRules.length; i4 < l4; i4++) if (terminatorRules[i4](state, nextLine, endLine, true)) {
      terminate = true;
      break;
    }
    if (terminate) break;
    if (isOrdered) {
      posAfterMarker = skipOrderedListMarker(state, nextLine);
      if (posAfterMarker < 0) break;
      start2 = state.bMarks[nextLine] + state.tShift[nextLine];
    } else {
      posAfterMarker = skipBulletListMarker(state, nextLine);
      if (posAfterMarker < 0) break;
    }
    if (markerCharCode !== state.src.charCodeAt(posAfterMarker - 1)) break;
  }
  if (isOrdered) token = state.push("ordered_list_close", "ol", -1);
  else token = state.push("bullet_list_close", "ul", -1);
  token.markup = String.fromCharCode(markerCharCode);
  listLines[1] = nextLine;
  state.line = nextLine;
  state.parentType = oldParentType;
  if (tight) markTightParagraphs(state, listTokIdx);
  return true;
}
var MAX_LABEL_LENGTH = 999;
function countCodePoints(str) {
  let length = str.length;
  for (let i4 = 0; i4 < str.length - 1; i4++) {
    const high = str.charCodeAt(i4);
    if (high < 55296 || high > 56319) continue;
    const low = str.charCodeAt(i4 + 1);
    if (low >= 56320 && low <= 57343) {
      length--;
      i4++;
    }
  }
  return length;
}
function lineEnd(state, line) {
  return Math.min(state.eMarks[line] + 1, state.src.length);
}
function getNextLinePos(state, nextLine) {
  const endLine = state.lineMax;
  if (nextLine >= endLine || state.isEmpty(nextLine)) return -1;
  let isContinuation = false;
  if (state.sCount[nextLine] - state.blkIndent > 3) isContinuation = true;
  if (state.sCount[nextLine] < 0) isContinuation = true;
  if (!isContinuation) {
    const terminatorRules = state.md.block.ruler.getRules("reference");
    const oldParentType = state.parentType;
    state.parentType = "reference";
    let terminate = false;
    for (let i4 = 0, l4 = terminatorRules.length; i4 < l4; i4++) if (terminatorRules[i4](state, nextLine, endLine, true)) {
      terminate = true;
      break;
    }
    state.parentType = oldParentType;
    if (terminate) return -1;
  }
  return state.bMarks[nextLine] + state.tShift[nextLine];
}
function reference(state, startLine, _endLine, silent) {
  const src = state.src;
  let pos = state.bMarks[startLine] + state.tShift[startLine];
  let nextLine = startLine + 1;
  if (state.sCount[startLine] - state.blkIndent >= 4) return false;
  if (src.charCodeAt(pos) !== 91) return false;
  let max = lineEnd(state, startLine);
  let rawLabel = "";
  let labelEnd = -1;
  let segmentStart = ++pos;
  while (pos < max) {
    if (rawLabel.length + pos - segmentStart > MAX_LABEL_LENGTH * 2) return false;
    let ch = src.charCodeAt(pos);
    if (ch === 91) return false;
    if (ch === 93) {
      labelEnd = pos;
      break;
    }
    if (ch === 92) ch = src.charCodeAt(++pos);
    if (ch === 10 && pos < max) {
      const nextPos = getNextLinePos(state, nextLine);
      if (nextPos < 0) return false;
      rawLabel += src.slice(segmentStart, max);
      pos = segmentStart = nextPos;
      max = lineEnd(state, nextLine++);
      continue;
    }
    pos++;
  }
  if (labelEnd < 0 || src.charCodeAt(labelEnd + 1) !== 58) return false;
  rawLabel += src.slice(segmentStart, labelEnd);
  if (rawLabel.length > MAX_LABEL_LENGTH && countCodePoints(rawLabel) > MAX_LABEL_LENGTH) return false;
  pos = labelEnd + 2;
  while (pos < max) {
    const ch = src.charCodeAt(pos);
    if (ch === 10) {
      const nextPos = getNextLinePos(state, nextLine);
      if (nextPos < 0) break;
      pos = nextPos;
      max = lineEnd(state, nextLine++);
    } else if (isSpace(ch)) pos++;
    else break;
  }
  const destRes = state.md.helpers.parseLinkDestination(src, pos, max);
  if (!destRes.ok) return false;
  const href2 = state.md.normalizeLink(destRes.str);
  if (!state.md.validateLink(href2)) return false;
  pos = destRes.pos;
  const destEndPos = pos;
  const destEndMax = max;
  const destEndLineNo = nextLine;
  while (pos < max) {
    const ch = src.charCodeAt(pos);
    if (ch === 10) {
      const nextPos = getNextLinePos(state, nextLine);
      if (nextPos < 0) break;
      pos = nextPos;
      max = lineEnd(state, nextLine++);
    } else if (isSpace(ch)) pos++;
    else break;
  }
  const titleStart = pos;
  let titleRes = state.md.helpers.parseLinkTitle(src, pos, max);
  while (titleRes.can_continue) {
    const nextPos = getNextLinePos(state, nextLine);
    if (nextPos < 0) break;
    pos = nextPos;
    max = lineEnd(state, nextLine++);
    titleRes = state.md.helpers.parseLinkTitle(src, pos, max, titleRes);
  }
  let title;
  if (titleStart !== destEndPos && titleRes.ok) {
    title = titleRes.str;
    pos = titleRes.pos;
  } else {
    title = "";
    pos = destEndPos;
    max = destEndMax;
    nextLine = destEndLineNo;
  }
  while (pos < max) {
    if (!isSpace(src.charCodeAt(pos))) break;
    pos++;
  }
  if (pos < max && src.charCodeAt(pos) !== 10) {
    if (title) {
      title = "";
      pos = destEndPos;
      max = destEndMax;
      nextLine = destEndLineNo;
      while (pos < max) {
        if (!isSpace(src.charCodeAt(pos))) break;
        pos++;
      }
    }
  }
  if (pos < max && src.charCodeAt(pos) !== 10) return false;
  const label = normalizeReference(rawLabel);
  if (!label) return false;
  if (silent) return true;
  if (typeof state.env.references === "undefined") state.env.references = {};
  if (typeof state.env.references[label] === "undefined") state.env.references[label] = {
    title,
    href: href2
  };
  const token = state.push("reference_definition", "", 0);
  token.map = [startLine, nextLine];
  token.hidden = true;
  const meta = /* @__PURE__ */ Object.create(null);
  meta.label = label;
  token.meta = meta;
  state.line = nextLine;
  return true;
}
var html_blocks_default = [
  "address",
  "article",
  "aside",
  "base",
  "basefont",
  "blockquote",
  "body",
  "caption",
  "center",
  "col",
  "colgroup",
  "dd",
  "details",
  "dialog",
  "dir",
  "div",
  "dl",
  "dt",
  "fieldset",
  "figcaption",
  "figure",
  "footer",
  "form",
  "frame",
  "frameset",
  "h1",
  "h2",
  "h3",
  "h4",
  "h5",
  "h6",
  "head",
  "header",
  "hr",
  "html",
  "iframe",
  "legend",
  "li",
  "link",
  "main",
  "menu",
  "menuitem",
  "nav",
  "noframes",
  "ol",
  "optgroup",
  "option",
  "p",
  "param",
  "search",
  "section",
  "summary",
  "table",
  "tbody",
  "td",
  "tfoot",
  "th",
  "thead",
  "title",
  "tr",
  "track",
  "ul"
];
var open_tag = `<[A-Za-z][A-Za-z0-9\\-]*(?:\\s+[a-zA-Z_:][a-zA-Z0-9:._-]*(?:\\s*=\\s*(?:[^"'=<>\`\\x00-\\x20]+|'[^']*'|"[^"]*"))?)*\\s*\\/?>`;
var close_tag = "<\\/[A-Za-z][A-Za-z0-9\\-]*\\s*>";
new RegExp(`^(?:${open_tag}|${close_tag}|<!---?>|<!--(?:[^-]|-[^-]|--[^>])*-->|<[?][\\s\\S]*?[?]>|<![A-Za-z][^>]*>|<!\\[CDATA\\[[\\s\\S]*?\\]\\]>)`);
var HTML_OPEN_CLOSE_TAG_RE = new RegExp(`^(?:${open_tag}|${close_tag})`);
var HTML_SEQUENCES = [
  [
    /^<(script|pre|style|textarea)(?=(\s|>|$))/i,
    /<\/(script|pre|style|textarea)>/i,
    true
  ],
  [
    /^<!--/,
    /-->/,
    true
  ],
  [
    /^<\?/,
    /\?>/,
    true
  ],
  [
    /^<![A-Za-z]/,
    />/,
    true
  ],
  [
    /^<!\[CDATA\[/,
    /\]\]>/,
    true
  ],
  [
    new RegExp(`^</?(${html_blocks_default.join("|")})(?=(\\s|/?>|$))`, "i"),
    /^$/,
    true
  ],
  [
    new RegExp(`${HTML_OPEN_CLOSE_TAG_RE.source}\\s*$`),
    /^$/,
    false
  ]
];
function html_block(state, startLine, endLine, silent) {
  let pos = state.bMarks[startLine] + state.tShift[startLine];
  let max = state.eMarks[startLine];
  if (state.sCount[startLine] - state.blkIndent >= 4) return false;
  if (!state.md.options.html) return false;
  if (state.src.charCodeAt(pos) !== 60) return false;
  let lineText = state.src.slice(pos, max);
  let i4 = 0;
  for (; i4 < HTML_SEQUENCES.length; i4++) if (HTML_SEQUENCES[i4][0].test(lineText)) break;
  if (i4 === HTML_SEQUENCES.length) return false;
  if (silent) return HTML_SEQUENCES[i4][2];
  let nextLine = startLine + 1;
  const endsOnBlankLine = HTML_SEQUENCES[i4][1].test("");
  if (!HTML_SEQUENCES[i4][1].test(lineText)) for (; nextLine < endLine; nextLine++) {
    if (state.sCount[nextLine] < state.blkIndent) {
      if (endsOnBlankLine || !state.isEmpty(nextLine)) break;
    }
    pos = state.bMarks[nextLine] + state.tShift[nextLine];
    max = state.eMarks[nextLine];
    lineText = state.src.slice(pos, max);
    if (HTML_SEQUENCES[i4][1].test(lineText)) {
      if (lineText.length !== 0) nextLine++;
      break;
    }
  }
  state.line = nextLine;
  const token = state.push("html_block", "", 0);
  token.map = [startLine, nextLine];
  token.content = state.getLines(startLine, nextLine, state.blkIndent, true);
  return true;
}
function heading(state, startLine, endLine, silent) {
  let pos = state.bMarks[startLine] + state.tShift[startLine];
  let max = state.eMarks[startLine];
  if (state.sCount[startLine] - state.blkIndent >= 4) return false;
  let ch = state.src.charCodeAt(pos);
  if (ch !== 35 || pos >= max) return false;
  let level = 1;
  ch = state.src.charCodeAt(++pos);
  while (ch === 35 && pos < max && level <= 6) {
    level++;
    ch = state.src.charCodeAt(++pos);
  }
  if (level > 6 || pos < max && !isSpace(ch)) return false;
  if (silent) return true;
  max = state.skipSpacesBack(max, pos);
  const tmp = state.skipCharsBack(max, 35, pos);
  if (tmp > pos && isSpace(state.src.charCodeAt(tmp - 1))) max = tmp;
  state.line = startLine + 1;
  const token_o = state.push("heading_open", `h${level}`, 1);
  token_o.markup = "########".slice(0, level);
  token_o.map = [startLine, state.line];
  const token_i = state.push("inline", "", 0);
  token_i.content = asciiTrim(state.src.slice(pos, max));
  token_i.map = [startLine, state.line];
  token_i.children = [];
  const token_c = state.push("heading_close", `h${level}`, -1);
  token_c.markup = "########".slice(0, level);
  return true;
}
function lheading(state, startLine, endLine) {
  const terminatorRules = state.md.block.ruler.getRules("paragraph");
  if (state.sCount[startLine] - state.blkIndent >= 4) return false;
  const oldParentType = state.parentType;
  state.parentType = "paragraph";
  let level = 0;
  let marker;
  let nextLine = startLine + 1;
  for (; nextLine < endLine && !state.isEmpty(nextLine); nextLine++) {
    if (state.sCount[nextLine] - state.blkIndent > 3) continue;
    if (state.sCount[nextLine] >= state.blkIndent) {
      let pos = state.bMarks[nextLine] + state.tShift[nextLine];
      const max = state.eMarks[nextLine];
      if (pos < max) {
        marker = state.src.charCodeAt(pos);
        if (marker === 45 || marker === 61) {
          pos = state.skipChars(pos, marker);
          pos = state.skipSpaces(pos);
          if (pos >= max) {
            level = marker === 61 ? 1 : 2;
            break;
          }
        }
      }
    }
    if (state.sCount[nextLine] < 0) continue;
    let terminate = false;
    for (let i4 = 0, l4 = terminatorRules.length; i4 < l4; i4++) if (terminatorRules[i4](state, nextLine, endLine, true)) {
      terminate = true;
      break;
    }
    if (terminate) break;
  }
  if (!level) {
    state.parentType = oldParentType;
    return false;
  }
  const content = asciiTrim(state.getLines(startLine, nextLine, state.blkIndent, false));
  state.line = nextLine + 1;
  const token_o = state.push("heading_open", `h${level}`, 1);
  token_o.markup = String.fromCharCode(marker);
  token_o.map = [startLine, state.line];
  const token_i = state.push("inline", "", 0);
  token_i.content = content;
  token_i.map = [startLine, state.line - 1];
  token_i.children = [];
  const token_c = state.push("heading_close", `h${level}`, -1);
  token_c.markup = String.fromCharCode(marker);
  state.parentType = oldParentType;
  return true;
}
function paragraph(state, startLine, endLine) {
  const terminatorRules = state.md.block.ruler.getRules("paragraph");
  const oldParentType = state.parentType;
  let nextLine = startLine + 1;
  state.parentType = "paragraph";
  for (; nextLine < endLine && !state.isEmpty(nextLine); nextLine++) {
    if (state.sCount[nextLine] - state.blkIndent > 3) continue;
    if (state.sCount[nextLine] < 0) continue;
    let terminate = false;
    for (let i4 = 0, l4 = terminatorRules.length; i4 < l4; i4++) if (terminatorRules[i4](state, nextLine, endLine, true)) {
      terminate = true;
      break;
    }
    if (terminate) break;
  }
  const content = asciiTrim(state.getLines(startLine, nextLine, state.blkIndent, false));
  state.line = nextLine;
  const token_o = state.push("paragraph_open", "p", 1);
  token_o.map = [startLine, state.line];
  const token_i = state.push("inline", "", 0);
  token_i.content = content;
  token_i.map = [startLine, state.line];
  token_i.children = [];
  state.push("paragraph_close", "p", -1);
  state.parentType = oldParentType;
  return true;
}
var _rules$1 = [
  [
    "table",
    table,
    ["paragraph", "reference"]
  ],
  ["code", code],
  [
    "fence",
    fence,
    [
      "paragraph",
      "reference",
      "blockquote",
      "list"
    ]
  ],
  [
    "blockquote",
    blockquote,
    [
      "paragraph",
      "reference",
      "blockquote",
      "list"
    ]
  ],
  [
    "hr",
    hr,
    [
      "paragraph",
      "reference",
      "blockquote",
      "list"
    ]
  ],
  [
    "list",
    list,
    [
      "paragraph",
      "reference",
      "blockquote"
    ]
  ],
  ["reference", reference],
  [
    "html_block",
    html_block,
    [
      "paragraph",
      "reference",
      "blockquote"
    ]
  ],
  [
    "heading",
    heading,
    [
      "paragraph",
      "reference",
      "blockquote"
    ]
  ],
  ["lheading", lheading],
  ["paragraph", paragraph]
];
var ParserBlock = class {
  constructor() {
    _defineProperty(
      this,
      /**
      * {@link Ruler} instance. Keep configuration of block rules.
      */
      "ruler",
      new Ruler()
    );
    _defineProperty(this, "State", StateBlock);
    for (let i4 = 0; i4 < _rules$1.length; i4++) this.ruler.push(_rules$1[i4][0], _rules$1[i4][1], { alt: (_rules$1[i4][2] || []).slice() });
  }
  tokenize(state, startLine, endLine) {
    const rules = this.ruler.getRules("");
    const len = rules.length;
    const maxNesting = state.md.options.maxNesting;
    let line = startLine;
    let hasEmptyLines = false;
    while (line < endLine) {
      state.line = line = state.skipEmptyLines(line);
      if (line >= endLine) break;
      if (state.sCount[line] < state.blkIndent) break;
      if (state.level >= maxNesting) {
        state.line = endLine;
        break;
      }
      const prevLine = state.line;
      let ok = false;
      for (let i4 = 0; i4 < len; i4++) {
        ok = rules[i4](state, line, endLine, false);
        if (ok) {
          if (prevLine >= state.line) throw new Error("block rule didn't increment state.line");
          break;
        }
      }
      if (!ok) throw new Error("none of the block rules matched");
      state.tight = !hasEmptyLines;
      if (state.isEmpty(state.line - 1)) hasEmptyLines = true;
      line = state.line;
      if (line < endLine && state.isEmpty(line)) {
        hasEmptyLines = true;
        line++;
        state.line = line;
      }
    }
  }
  /**
  * Process input string and push block tokens into `outTokens`
  */
  parse(src, md, env, outTokens) {
    if (!src) return;
    const state = new this.State(src, md, env, outTokens);
    this.tokenize(state, state.line, state.lineMax);
  }
};
var StateInline = class {
  constructor(src, md, env, outTokens) {
    _defineProperty(this, "pos", 0);
    _defineProperty(this, "level", 0);
    _defineProperty(this, "pending", "");
    _defineProperty(this, "pendingLevel", 0);
    _defineProperty(this, "cache", {});
    _defineProperty(this, "backticks", {});
    _defineProperty(this, "backticksScanned", false);
    _defineProperty(this, "skipHtmlSpecial", false);
    _defineProperty(this, "linkLevel", 0);
    _defineProperty(this, "delimiters", []);
    _defineProperty(this, "_prev_delimiters", []);
    _defineProperty(this, "Token", Token);
    this.src = src;
    this.env = env;
    this.md = md;
    this.tokens = outTokens;
    this.tokens_meta = Array(outTokens.length);
    this.posMax = this.src.length;
  }
  pushPending() {
    const token = new Token("text", "", 0);
    token.content = this.pending;
    token.level = this.pendingLevel;
    this.tokens.push(token);
    this.pending = "";
    return token;
  }
  push(type, tag, nesting) {
    if (this.pending) this.pushPending();
    const token = new Token(type, tag, nesting);
    let token_meta = void 0;
    if (nesting < 0) {
      this.level--;
      this.delimiters = this._prev_delimiters.pop();
    }
    token.level = this.level;
    if (nesting > 0) {
      this.level++;
      this._prev_delimiters.push(this.delimiters);
      this.delimiters = [];
      token_meta = { delimiters: this.delimiters };
    }
    this.pendingLevel = this.level;
    this.tokens.push(token);
    this.tokens_meta.push(token_meta);
    return token;
  }
  scanDelims(start2, canSplitWord) {
    const max = this.posMax;
    const marker = this.src.charCodeAt(start2);
    let lastChar;
    if (start2 === 0) lastChar = 32;
    else if (start2 === 1) {
      lastChar = this.src.charCodeAt(0);
      if ((lastChar & 63488) === 55296) lastChar = 65533;
    } else {
      lastChar = this.src.charCodeAt(start2 - 1);
      if ((lastChar & 64512) === 56320) {
        const highSurr = this.src.charCodeAt(start2 - 2);
        lastChar = (highSurr & 64512) === 55296 ? 65536 + (highSurr - 55296 << 10) + (lastChar - 56320) : 65533;
      } else if ((lastChar & 64512) === 55296) lastChar = 65533;
    }
    let pos = start2;
    while (pos < max && this.src.charCodeAt(pos) === marker) pos++;
    const count = pos - start2;
    let nextChar = pos < max ? this.src.charCodeAt(pos) : 32;
    if ((nextChar & 64512) === 55296) {
      const lowSurr = this.src.charCodeAt(pos + 1);
      nextChar = (lowSurr & 64512) === 56320 ? 65536 + (nextChar - 55296 << 10) + (lowSurr - 56320) : 65533;
    } else if ((nextChar & 64512) === 56320) nextChar = 65533;
    const isLastPunctChar = isMdAsciiPunct(lastChar) || isPunctCharCode(lastChar);
    const isNextPunctChar = isMdAsciiPunct(nextChar) || isPunctCharCode(nextChar);
    const isLastWhiteSpace = isWhiteSpace(lastChar);
    const isNextWhiteSpace = isWhiteSpace(nextChar);
    const left_flanking = !isNextWhiteSpace && (!isNextPunctChar || isLastWhiteSpace || isLastPunctChar);
    const right_flanking = !isLastWhiteSpace && (!isLastPunctChar || isNextWhiteSpace || isNextPunctChar);
    return {
      can_open: left_flanking && (canSplitWord || !right_flanking || isLastPunctChar),
      can_close: right_flanking && (canSplitWord || !left_flanking || isNextPunctChar),
      length: count
    };
  }
};
function isTerminatorChar(ch) {
  switch (ch) {
    case 10:
    case 33:
    case 35:
    case 36:
    case 37:
    case 38:
    case 42:
    case 43:
    case 45:
    case 58:
    case 60:
    case 61:
    case 62:
    case 64:
    case 91:
    case 92:
    case 93:
    case 94:
    case 95:
    case 96:
    case 123:
    case 125:
    case 126:
      return true;
    default:
      return false;
  }
}
function text(state, silent) {
  let pos = state.pos;
  while (pos < state.posMax && !isTerminatorChar(state.src.charCodeAt(pos))) pos++;
  if (pos === state.pos) return false;
  if (!silent) state.pending += state.src.slice(state.pos, pos);
  state.pos = pos;
  return true;
}
function isAsciiAlpha(code3) {
  return code3 >= 65 && code3 <= 90 || code3 >= 97 && code3 <= 122;
}
function isSchemeChar(code3) {
  return code3 >= 65 && code3 <= 90 || code3 >= 97 && code3 <= 122 || code3 >= 48 && code3 <= 57 || code3 === 43 || code3 === 45 || code3 === 46;
}
function linkify(state, silent) {
  if (!state.md.options.linkify) return false;
  if (state.linkLevel > 0) return false;
  const pos = state.pos;
  const max = state.posMax;
  if (pos + 3 > max) return false;
  if (state.src.charCodeAt(pos) !== 58) return false;
  if (state.src.charCodeAt(pos + 1) !== 47) return false;
  if (state.src.charCodeAt(pos + 2) !== 47) return false;
  const protoMin = pos - Math.min(10, state.pending.length, pos);
  let protoStart = pos;
  while (protoStart > protoMin && isSchemeChar(state.src.charCodeAt(protoStart - 1))) protoStart--;
  if (protoStart === pos || !isAsciiAlpha(state.src.charCodeAt(protoStart))) return false;
  const protoLength = pos - protoStart;
  const link2 = state.md.linkify.matchAtStart(state.src.slice(protoStart));
  if (!link2) return false;
  let url = link2.url;
  if (url.length <= protoLength) return false;
  let urlEnd = url.length;
  while (urlEnd > 0 && url.charCodeAt(urlEnd - 1) === 42) urlEnd--;
  if (urlEnd !== url.length) url = url.slice(0, urlEnd);
  const fullUrl = state.md.normalizeLink(url);
  if (!state.md.validateLink(fullUrl)) return false;
  if (!silent) {
    state.pending = state.pending.slice(0, -protoLength);
    const token_o = state.push("link_open", "a", 1);
    token_o.attrs = [["href", fullUrl]];
    token_o.markup = "linkify";
    token_o.info = "auto";
    const token_t = state.push("text", "", 0);
    token_t.content = state.md.normalizeLinkText(url);
    const token_c = state.push("link_close", "a", -1);
    token_c.markup = "linkify";
    token_c.info = "auto";
  }
  state.pos += url.length - protoLength;
  return true;
}
function newline(state, silent) {
  let pos = state.pos;
  if (state.src.charCodeAt(pos) !== 10) return false;
  const pmax = state.pending.length - 1;
  const max = state.posMax;
  if (!silent) {
    if (pmax >= 0 && state.pending.charCodeAt(pmax) === 32) {
      if (pmax >= 1 && state.pending.charCodeAt(pmax - 1) === 32) {
        let ws = pmax - 1;
        while (ws >= 1 && state.pending.charCodeAt(ws - 1) === 32) ws--;
        state.pending = state.pending.slice(0, ws);
        state.push("hardbreak", "br", 0);
      } else {
        state.pending = state.pending.slice(0, -1);
        state.push("softbreak", "br", 0);
      }
    } else state.push("softbreak", "br", 0);
  }
  pos++;
  while (pos < max && isSpace(state.src.charCodeAt(pos))) pos++;
  state.pos = pos;
  return true;
}
var ESCAPED = [];
for (let i4 = 0; i4 < 256; i4++) ESCAPED.push(0);
"\\!\"#$%&'()*+,./:;<=>?@[]^_`{|}~-".split("").forEach(function(ch) {
  ESCAPED[ch.charCodeAt(0)] = 1;
});
function escape(state, silent) {
  let pos = state.pos;
  const max = state.posMax;
  if (state.src.charCodeAt(pos) !== 92) return false;
  pos++;
  if (pos >= max) return false;
  let ch1 = state.src.charCodeAt(pos);
  if (ch1 === 10) {
    if (!silent) state.push("hardbreak", "br", 0);
    pos++;
    while (pos < max) {
      ch1 = state.src.charCodeAt(pos);
      if (!isSpace(ch1)) break;
      pos++;
    }
    state.pos = pos;
    return true;
  }
  if (ch1 === 32) {
    if (!silent) {
      const token = state.push("text_special", "", 0);
      token.content = "\\";
      token.markup = "\\";
      token.info = "escape";
    }
    state.pos = pos;
    return true;
  }
  let escapedStr = state.src[pos];
  if (ch1 >= 55296 && ch1 <= 56319 && pos + 1 < max) {
    const ch2 = state.src.charCodeAt(pos + 1);
    if (ch2 >= 56320 && ch2 <= 57343) {
      escapedStr += state.src[pos + 1];
      pos++;
    }
  }
  const origStr = "\\" + escapedStr;
  if (!silent) {
    const token = state.push("text_special", "", 0);
    if (ch1 < 256 && ESCAPED[ch1] !== 0) token.content = escapedStr;
    else token.content = origStr;
    token.markup = origStr;
    token.info = "escape";
  }
  state.pos = pos + 1;
  return true;
}
function buildLastRuns(src) {
  const lastRuns = {};
  let pos = 0;
  while ((pos = src.indexOf("`", pos)) !== -1) {
    const start2 = pos;
    while (src.charCodeAt(++pos) === 96) ;
    lastRuns[pos - start2] = start2;
  }
  return lastRuns;
}
function backtick(state, silent) {
  var _state$backticks$open;
  const start2 = state.pos;
  if (state.src.charCodeAt(start2) !== 96) return false;
  const max = state.posMax;
  let pos = start2 + 1;
  while (pos < max && state.src.charCodeAt(pos) === 96) pos++;
  const marker = state.src.slice(start2, pos);
  const openerLength = marker.length;
  if (!state.backticksScanned) {
    state.backticks = buildLastRuns(state.src);
    state.backticksScanned = true;
  }
  if (((_state$backticks$open = state.backticks[openerLength]) !== null && _state$backticks$open !== void 0 ? _state$backticks$open : -1) >= pos) {
    let matchEnd = pos;
    let matchStart;
    while ((matchStart = state.src.indexOf("`", matchEnd)) !== -1 && matchStart < max) {
      matchEnd = matchStart + 1;
      while (state.src.charCodeAt(matchEnd) === 96) matchEnd++;
      if (matchEnd > max) break;
      if (matchEnd - matchStart === openerLength) {
        if (!silent) {
          const token = state.push("code_inline", "code", 0);
          token.markup = marker;
          let content = state.src.slice(pos, matchStart).replace(/\n/g, " ");
          if (content.startsWith(" ") && content.endsWith(" ") && /[^ ]/.test(content)) content = content.slice(1, -1);
          token.content = content;
        }
        state.pos = matchEnd;
        return true;
      }
    }
  }
  if (!silent) state.pending += marker;
  state.pos = pos;
  return true;
}
function strikethrough_tokenize(state, silent) {
  const start2 = state.pos;
  const marker = state.src.charCodeAt(start2);
  if (silent) return false;
  if (marker !== 126) return false;
  const scanned = state.scanDelims(state.pos, true);
  let len = scanned.length;
  const ch = String.fromCharCode(marker);
  if (len < 2) return false;
  let token;
  if (len % 2) {
    token = state.push("text", "", 0);
    token.content = ch;
    len--;
  }
  for (let i4 = 0; i4 < len; i4 += 2) {
    token = state.push("text", "", 0);
    token.content = ch + ch;
    state.delimiters.push({
      marker,
      length: 0,
      token: state.tokens.length - 1,
      end: -1,
      open: scanned.can_open,
      close: scanned.can_close
    });
  }
  state.pos += scanned.length;
  return true;
}
function postProcess$1(state, delimiters) {
  let token;
  const loneMarkers = [];
  const max = delimiters.length;
  for (let i4 = 0; i4 < max; i4++) {
    const startDelim = delimiters[i4];
    if (startDelim.marker !== 126) continue;
    if (startDelim.end === -1) continue;
    const endDelim = delimiters[startDelim.end];
    token = state.tokens[startDelim.token];
    token.type = "s_open";
    token.tag = "s";
    token.nesting = 1;
    token.markup = "~~";
    token.content = "";
    token = state.tokens[endDelim.token];
    token.type = "s_close";
    token.tag = "s";
    token.nesting = -1;
    token.markup = "~~";
    token.content = "";
    if (state.tokens[endDelim.token - 1].type === "text" && state.tokens[endDelim.token - 1].content === "~") loneMarkers.push(endDelim.token - 1);
  }
  while (loneMarkers.length) {
    const i4 = loneMarkers.pop();
    let j5 = i4 + 1;
    while (j5 < state.tokens.length && state.tokens[j5].type === "s_close") j5++;
    j5--;
    if (i4 !== j5) {
      token = state.tokens[j5];
      state.tokens[j5] = state.tokens[i4];
      state.tokens[i4] = token;
    }
  }
}
function strikethrough_postProcess(state) {
  const tokens_meta = state.tokens_meta;
  const max = state.tokens_meta.length;
  postProcess$1(state, state.delimiters);
  for (let curr = 0; curr < max; curr++) {
    var _tokens_meta$curr;
    const delimiters = (_tokens_meta$curr = tokens_meta[curr]) === null || _tokens_meta$curr === void 0 ? void 0 : _tokens_meta$curr.delimiters;
    if (delimiters) postProcess$1(state, delimiters);
  }
}
var strikethrough_default = {
  tokenize: strikethrough_tokenize,
  postProcess: strikethrough_postProcess
};
function emphasis_tokenize(state, silent) {
  const start2 = state.pos;
  const marker = state.src.charCodeAt(start2);
  if (silent) return false;
  if (marker !== 95 && marker !== 42) return false;
  const scanned = state.scanDelims(state.pos, marker === 42);
  for (let i4 = 0; i4 < scanned.length; i4++) {
    const token = state.push("text", "", 0);
    token.content = String.fromCharCode(marker);
    state.delimiters.push({
      marker,
      length: scanned.length,
      token: state.tokens.length - 1,
      end: -1,
      open: scanned.can_open,
      close: scanned.can_close
    });
  }
  state.pos += scanned.length;
  return true;
}
function postProcess(state, delimiters) {
  const max = delimiters.length;
  for (let i4 = max - 1; i4 >= 0; i4--) {
    const startDelim = delimiters[i4];
    if (startDelim.marker !== 95 && startDelim.marker !== 42) continue;
    if (startDelim.end === -1) continue;
    const endDelim = delimiters[startDelim.end];
    const isStrong = i4 > 0 && delimiters[i4 - 1].end === startDelim.end + 1 && delimiters[i4 - 1].marker === startDelim.marker && delimiters[i4 - 1].token === startDelim.token - 1 && delimiters[startDelim.end + 1].token === endDelim.token + 1;
    const ch = String.fromCharCode(startDelim.marker);
    const token_o = state.tokens[startDelim.token];
    token_o.type = isStrong ? "strong_open" : "em_open";
    token_o.tag = isStrong ? "strong" : "em";
    token_o.nesting = 1;
    token_o.markup = isStrong ? ch + ch : ch;
    token_o.content = "";
    const token_c = state.tokens[endDelim.token];
    token_c.type = isStrong ? "strong_close" : "em_close";
    token_c.tag = isStrong ? "strong" : "em";
    token_c.nesting = -1;
    token_c.markup = isStrong ? ch + ch : ch;
    token_c.content = "";
    if (isStrong) {
      state.tokens[delimiters[i4 - 1].token].content = "";
      state.tokens[delimiters[startDelim.end + 1].token].content = "";
      i4--;
    }
  }
}
function emphasis_post_process(state) {
  const tokens_meta = state.tokens_meta;
  const max = state.tokens_meta.length;
  postProcess(state, state.delimiters);
  for (let curr = 0; curr < max; curr++) {
    var _tokens_meta$curr;
    const delimiters = (_tokens_meta$curr = tokens_meta[curr]) === null || _tokens_meta$curr === void 0 ? void 0 : _tokens_meta$curr.delimiters;
    if (delimiters) postProcess(state, delimiters);
  }
}
var emphasis_default = {
  tokenize: emphasis_tokenize,
  postProcess: emphasis_post_process
};
function link(state, silent) {
  let code3, label, res, ref;
  let href2 = "";
  let title = "";
  let start2 = state.pos;
  let parseReference = true;
  if (state.src.charCodeAt(state.pos) !== 91) return false;
  const oldPos = state.pos;
  const max = state.posMax;
  const labelStart = state.pos + 1;
  const labelEnd = state.md.helpers.parseLinkLabel(state, state.pos, true);
  if (labelEnd < 0) return false;
  let pos = labelEnd + 1;
  if (pos < max && state.src.charCodeAt(pos) === 40) {
    parseReference = false;
    pos++;
    for (; pos < max; pos++) {
      code3 = state.src.charCodeAt(pos);
      if (!isSpace(code3) && code3 !== 10) break;
    }
    if (pos >= max) return false;
    start2 = pos;
    res = state.md.helpers.parseLinkDestination(state.src, pos, state.posMax);
    if (res.ok) {
      href2 = state.md.normalizeLink(res.str);
      if (state.md.validateLink(href2)) pos = res.pos;
      else href2 = "";
      start2 = pos;
      for (; pos < max; pos++) {
        code3 = state.src.charCodeAt(pos);
        if (!isSpace(code3) && code3 !== 10) break;
      }
      res = state.md.helpers.parseLinkTitle(state.src, pos, state.posMax);
      if (pos < max && start2 !== pos && res.ok) {
        title = res.str;
        pos = res.pos;
        for (; pos < max; pos++) {
          code3 = state.src.charCodeAt(pos);
          if (!isSpace(code3) && code3 !== 10) break;
        }
      }
    }
    if (pos >= max || state.src.charCodeAt(pos) !== 41) parseReference = true;
    pos++;
  }
  if (parseReference) {
    if (typeof state.env.references === "undefined") return false;
    if (pos < max && state.src.charCodeAt(pos) === 91) {
      start2 = pos + 1;
      pos = state.md.helpers.parseLinkLabel(state, pos);
      if (pos >= 0) label = state.src.slice(start2, pos++);
      else pos = labelEnd + 1;
    } else pos = labelEnd + 1;
    if (!label) label = state.src.slice(labelStart, labelEnd);
    label = normalizeReference(label);
    ref = state.env.references[label];
    if (!ref) {
      state.pos = oldPos;
      return false;
    }
    href2 = ref.href;
    title = ref.title;
  }
  if (!silent) {
    state.pos = labelStart;
    state.posMax = labelEnd;
    const token_o = state.push("link_open", "a", 1);
    const attrs = [["href", href2]];
    token_o.attrs = attrs;
    if (title) attrs.push(["title", title]);
    if (label) {
      const meta = /* @__PURE__ */ Object.create(null);
      meta.label = label;
      token_o.meta = meta;
    }
    state.linkLevel++;
    state.md.inline.tokenize(state);
    state.linkLevel--;
    state.push("link_close", "a", -1);
  }
  state.pos = pos;
  state.posMax = max;
  return true;
}
function image(state, silent) {
  let code3, content, label, pos, ref, res, title, start2;
  let href2 = "";
  const oldPos = state.pos;
  const max = state.posMax;
  if (state.src.charCodeAt(state.pos) !== 33) return false;
  if (state.src.charCodeAt(state.pos + 1) !== 91) return false;
  const labelStart = state.pos + 2;
  const labelEnd = state.md.helpers.parseLinkLabel(state, state.pos + 1, false);
  if (labelEnd < 0) return false;
  pos = labelEnd + 1;
  if (pos < max && state.src.charCodeAt(pos) === 40) {
    pos++;
    for (; pos < max; pos++) {
      code3 = state.src.charCodeAt(pos);
      if (!isSpace(code3) && code3 !== 10) break;
    }
    if (pos >= max) return false;
    start2 = pos;
    res = state.md.helpers.parseLinkDestination(state.src, pos, state.posMax);
    if (res.ok) {
      href2 = state.md.normalizeLink(res.str);
      if (state.md.validateLink(href2)) pos = res.pos;
      else href2 = "";
    }
    start2 = pos;
    for (; pos < max; pos++) {
      code3 = state.src.charCodeAt(pos);
      if (!isSpace(code3) && code3 !== 10) break;
    }
    res = state.md.helpers.parseLinkTitle(state.src, pos, state.posMax);
    if (pos < max && start2 !== pos && res.ok) {
      title = res.str;
      pos = res.pos;
      for (; pos < max; pos++) {
        code3 = state.src.charCodeAt(pos);
        if (!isSpace(code3) && code3 !== 10) break;
      }
    } else title = "";
    if (pos >= max || state.src.charCodeAt(pos) !== 41) {
      state.pos = oldPos;
      return false;
    }
    pos++;
  } else {
    if (typeof state.env.references === "undefined") return false;
    if (pos < max && state.src.charCodeAt(pos) === 91) {
      start2 = pos + 1;
      pos = state.md.helpers.parseLinkLabel(state, pos);
      if (pos >= 0) label = state.src.slice(start2, pos++);
      else pos = labelEnd + 1;
    } else pos = labelEnd + 1;
    if (!label) label = state.src.slice(labelStart, labelEnd);
    label = normalizeReference(label);
    ref = state.env.references[label];
    if (!ref) {
      state.pos = oldPos;
      return false;
    }
    href2 = ref.href;
    title = ref.title;
  }
  if (!silent) {
    content = state.src.slice(labelStart, labelEnd);
    const tokens = [];
    state.md.inline.parse(content, state.md, state.env, tokens);
    const token = state.push("image", "img", 0);
    const attrs = [["src", href2], ["alt", ""]];
    token.attrs = attrs;
    token.children = tokens;
    token.content = content;
    if (title) attrs.push(["title", title]);
    if (label) {
      const meta = /* @__PURE__ */ Object.create(null);
      meta.label = label;
      token.meta = meta;
    }
  }
  state.pos = pos;
  state.posMax = max;
  return true;
}
var EMAIL_RE = /^([a-zA-Z0-9.!#$%&'*+/=?^_`{|}~-]+@[a-zA-Z0-9](?:[a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?(?:\.[a-zA-Z0-9](?:[a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?)*)$/;
var AUTOLINK_RE = /^([a-zA-Z][a-zA-Z0-9+.-]{1,31}):([^<>\x00-\x20]*)$/;
function autolink(state, silent) {
  let pos = state.pos;
  if (state.src.charCodeAt(pos) !== 60) return false;
  const start2 = state.pos;
  const max = state.posMax;
  for (; ; ) {
    if (++pos >= max) return false;
    const ch = state.src.charCodeAt(pos);
    if (ch === 60) return false;
    if (ch === 62) break;
  }
  const url = state.src.slice(start2 + 1, pos);
  if (AUTOLINK_RE.test(url)) {
    const fullUrl = state.md.normalizeLink(url);
    if (!state.md.validateLink(fullUrl)) return false;
    if (!silent) {
      const token_o = state.push("link_open", "a", 1);
      token_o.attrs = [["href", fullUrl]];
      token_o.markup = "autolink";
      token_o.info = "auto";
      const token_t = state.push("text", "", 0);
      token_t.content = state.md.normalizeLinkText(url);
      const token_c = state.push("link_close", "a", -1);
      token_c.markup = "autolink";
      token_c.info = "auto";
    }
    state.pos += url.length + 2;
    return true;
  }
  if (EMAIL_RE.test(url)) {
    const fullUrl = state.md.normalizeLink(`mailto:${url}`);
    if (!state.md.validateLink(fullUrl)) return false;
    if (!silent) {
      const token_o = state.push("link_open", "a", 1);
      token_o.attrs = [["href", fullUrl]];
      token_o.markup = "autolink";
      token_o.info = "auto";
      const token_t = state.push("text", "", 0);
      token_t.content = state.md.normalizeLinkText(url);
      const token_c = state.push("link_close", "a", -1);
      token_c.markup = "autolink";
      token_c.info = "auto";
    }
    state.pos += url.length + 2;
    return true;
  }
  return false;
}
function isLinkOpen(str) {
  return /^<a[>\s]/i.test(str);
}
function isLinkClose(str) {
  return /^<\/a\s*>/i.test(str);
}
function isLetter(ch) {
  const lc = ch | 32;
  return lc >= 97 && lc <= 122;
}
function scanSpecial(state, pos) {
  const src = state.src;
  let start2;
  let terminator;
  if (src.startsWith("<!--", pos)) {
    if (src.startsWith(">", pos + 4)) return pos + 5;
    if (src.startsWith("->", pos + 4)) return pos + 6;
    start2 = pos + 4;
    terminator = "-->";
  } else if (src.startsWith("<![CDATA[", pos)) {
    start2 = pos + 9;
    terminator = "]]>";
  } else if (src.charCodeAt(pos + 1) === 63) {
    start2 = pos + 2;
    terminator = "?>";
  } else if (isLetter(src.charCodeAt(pos + 2))) {
    start2 = pos + 3;
    terminator = ">";
  } else return -1;
  if (state.skipHtmlSpecial) return -1;
  const end = src.indexOf(terminator, start2);
  if (end < 0) {
    state.skipHtmlSpecial = true;
    return -1;
  }
  return end + terminator.length;
}
function html_inline(state, silent) {
  if (!state.md.options.html) return false;
  const max = state.posMax;
  const pos = state.pos;
  if (state.src.charCodeAt(pos) !== 60 || pos + 2 >= max) return false;
  let end;
  const ch = state.src.charCodeAt(pos + 1);
  if (ch === 33 || ch === 63) end = scanSpecial(state, pos);
  else if (ch === 47 || isLetter(ch)) {
    const match = state.src.slice(pos).match(HTML_OPEN_CLOSE_TAG_RE);
    end = match ? pos + match[0].length : -1;
  } else return false;
  if (end < 0) return false;
  if (!silent) {
    const token = state.push("html_inline", "", 0);
    token.content = state.src.slice(pos, end);
    if (isLinkOpen(token.content)) state.linkLevel++;
    if (isLinkClose(token.content)) state.linkLevel--;
  }
  state.pos = end;
  return true;
}
var DIGITAL_RE = /^&#((?:x[a-f0-9]{1,6}|[0-9]{1,7}));/i;
var NAMED_RE = /^&([a-z][a-z0-9]{1,31});/i;
function entity(state, silent) {
  const pos = state.pos;
  const max = state.posMax;
  if (state.src.charCodeAt(pos) !== 38) return false;
  if (pos + 1 >= max) return false;
  if (state.src.charCodeAt(pos + 1) === 35) {
    const match = state.src.slice(pos).match(DIGITAL_RE);
    if (match) {
      if (!silent) {
        const code3 = match[1][0].toLowerCase() === "x" ? parseInt(match[1].slice(1), 16) : parseInt(match[1], 10);
        const token = state.push("text_special", "", 0);
        token.content = isValidEntityCode(code3) ? fromCodePoint(code3) : fromCodePoint(65533);
        token.markup = match[0];
        token.info = "entity";
      }
      state.pos += match[0].length;
      return true;
    }
  } else {
    const match = state.src.slice(pos).match(NAMED_RE);
    if (match) {
      const decoded = decodeHTMLStrict(match[0]);
      if (decoded !== match[0]) {
        if (!silent) {
          const token = state.push("text_special", "", 0);
          token.content = decoded;
          token.markup = match[0];
          token.info = "entity";
        }
        state.pos += match[0].length;
        return true;
      }
    }
  }
  return false;
}
function processDelimiters(delimiters) {
  const openersBottom = {};
  const max = delimiters.length;
  if (!max) return;
  let headerIdx = 0;
  let lastTokenIdx = -2;
  const jumps = [];
  for (let closerIdx = 0; closerIdx < max; closerIdx++) {
    const closer = delimiters[closerIdx];
    jumps.push(0);
    if (delimiters[headerIdx].marker !== closer.marker || lastTokenIdx !== closer.token - 1) headerIdx = closerIdx;
    lastTokenIdx = closer.token;
    closer.length = closer.length || 0;
    if (!closer.close) continue;
    if (!openersBottom.hasOwnProperty(closer.marker)) openersBottom[closer.marker] = [
      -1,
      -1,
      -1,
      -1,
      -1,
      -1
    ];
    const minOpenerIdx = openersBottom[closer.marker][(closer.open ? 3 : 0) + closer.length % 3];
    let openerIdx = headerIdx - jumps[headerIdx] - 1;
    let newMinOpenerIdx = openerIdx;
    for (; openerIdx > minOpenerIdx; openerIdx -= jumps[openerIdx] + 1) {
      const opener = delimiters[openerIdx];
      if (opener.marker !== closer.marker) continue;
      if (opener.open && opener.end < 0) {
        let isOddMatch = false;
        if (opener.close || closer.open) {
          if ((opener.length + closer.length) % 3 === 0) {
            if (opener.length % 3 !== 0 || closer.length % 3 !== 0) isOddMatch = true;
          }
        }
        if (!isOddMatch) {
          const lastJump = openerIdx > 0 && !delimiters[openerIdx - 1].open ? jumps[openerIdx - 1] + 1 : 0;
          jumps[closerIdx] = closerIdx - openerIdx + lastJump;
          jumps[openerIdx] = lastJump;
          closer.open = false;
          opener.end = closerIdx;
          opener.close = false;
          newMinOpenerIdx = -1;
          lastTokenIdx = -2;
          break;
        }
      }
    }
    if (newMinOpenerIdx !== -1) openersBottom[closer.marker][(closer.open ? 3 : 0) + (closer.length || 0) % 3] = newMinOpenerIdx;
  }
}
function link_pairs(state) {
  const tokens_meta = state.tokens_meta;
  const max = state.tokens_meta.length;
  processDelimiters(state.delimiters);
  for (let curr = 0; curr < max; curr++) {
    var _tokens_meta$curr;
    const delimiters = (_tokens_meta$curr = tokens_meta[curr]) === null || _tokens_meta$curr === void 0 ? void 0 : _tokens_meta$curr.delimiters;
    if (delimiters) processDelimiters(delimiters);
  }
}
function fragments_join(state) {
  let curr, last;
  let level = 0;
  const tokens = state.tokens;
  const max = state.tokens.length;
  for (curr = last = 0; curr < max; curr++) {
    if (tokens[curr].nesting < 0) level--;
    tokens[curr].level = level;
    if (tokens[curr].nesting > 0) level++;
    if (tokens[curr].type === "text" && curr + 1 < max && tokens[curr + 1].type === "text") tokens[curr + 1].content = tokens[curr].content + tokens[curr + 1].content;
    else {
      if (curr !== last) tokens[last] = tokens[curr];
      last++;
    }
  }
  if (curr !== last) tokens.length = last;
}
var _rules = [
  ["text", text],
  ["linkify", linkify],
  ["newline", newline],
  ["escape", escape],
  ["backticks", backtick],
  ["strikethrough", strikethrough_default.tokenize],
  ["emphasis", emphasis_default.tokenize],
  ["link", link],
  ["image", image],
  ["autolink", autolink],
  ["html_inline", html_inline],
  ["entity", entity]
];
var _rules2 = [
  ["balance_pairs", link_pairs],
  ["strikethrough", strikethrough_default.postProcess],
  ["emphasis", emphasis_default.postProcess],
  ["fragments_join", fragments_join]
];
var ParserInline = class {
  constructor() {
    _defineProperty(
      this,
      /**
      * {@link Ruler} instance. Keep configuration of inline rules.
      */
      "ruler",
      new Ruler()
    );
    _defineProperty(
      this,
      /**
      * {@link Ruler} instance. Second ruler used for post-processing
      * (e.g. in emphasis-like rules).
      */
      "ruler2",
      new Ruler()
    );
    _defineProperty(this, "State", StateInline);
    for (let i4 = 0; i4 < _rules.length; i4++) this.ruler.push(_rules[i4][0], _rules[i4][1]);
    for (let i4 = 0; i4 < _rules2.length; i4++) this.ruler2.push(_rules2[i4][0], _rules2[i4][1]);
  }
  skipToken(state) {
    const pos = state.pos;
    const rules = this.ruler.getRules("");
    const len = rules.length;
    const maxNesting = state.md.options.maxNesting;
    const cache = state.cache;
    if (typeof cache[pos] !== "undefined") {
      state.pos = cache[pos];
      return;
    }
    let ok = false;
    if (state.level < maxNesting) for (let i4 = 0; i4 < len; i4++) {
      state.level++;
      ok = rules[i4](state, true);
      state.level--;
      if (ok) {
        if (pos >= state.pos) throw new Error("inline rule didn't increment state.pos");
        break;
      }
    }
    else state.pos = state.posMax;
    if (!ok) state.pos++;
    cache[pos] = state.pos;
  }
  tokenize(state) {
    const rules = this.ruler.getRules("");
    const len = rules.length;
    const end = state.posMax;
    const maxNesting = state.md.options.maxNesting;
    while (state.pos < end) {
      const prevPos = state.pos;
      let ok = false;
      if (state.level < maxNesting) for (let i4 = 0; i4 < len; i4++) {
        ok = rules[i4](state, false);
        if (ok) {
          if (prevPos >= state.pos) throw new Error("inline rule didn't increment state.pos");
          break;
        }
      }
      if (ok) {
        if (state.pos >= end) break;
        continue;
      }
      state.pending += state.src[state.pos++];
    }
    if (state.pending) state.pushPending();
  }
  /**
  * Process input string and push inline tokens into `outTokens`
  */
  parse(str, md, env, outTokens) {
    const state = new this.State(str, md, env, outTokens);
    this.tokenize(state);
    const rules = this.ruler2.getRules("");
    const len = rules.length;
    for (let i4 = 0; i4 < len; i4++) rules[i4](state);
  }
};
var config = {
  default: {
    options: {
      html: false,
      xhtmlOut: false,
      breaks: false,
      langPrefix: "language-",
      linkify: false,
      typographer: false,
      quotes: "\u201C\u201D\u2018\u2019",
      highlight: null,
      maxNesting: 100
    },
    components: {
      core: {},
      block: {},
      inline: {}
    }
  },
  zero: {
    options: {
      html: false,
      xhtmlOut: false,
      breaks: false,
      langPrefix: "language-",
      linkify: false,
      typographer: false,
      quotes: "\u201C\u201D\u2018\u2019",
      highlight: null,
      maxNesting: 20
    },
    components: {
      core: { rules: [
        "normalize",
        "block",
        "strip_references",
        "inline",
        "text_join"
      ] },
      block: { rules: ["paragraph"] },
      inline: {
        rules: ["text"],
        rules2: ["balance_pairs", "fragments_join"]
      }
    }
  },
  commonmark: {
    options: {
      html: true,
      xhtmlOut: true,
      breaks: false,
      langPrefix: "language-",
      linkify: false,
      typographer: false,
      quotes: "\u201C\u201D\u2018\u2019",
      highlight: null,
      maxNesting: 20
    },
    components: {
      core: { rules: [
        "normalize",
        "block",
        "strip_references",
        "inline",
        "text_join"
      ] },
      block: { rules: [
        "blockquote",
        "code",
        "fence",
        "heading",
        "hr",
        "html_block",
        "lheading",
        "list",
        "reference",
        "paragraph"
      ] },
      inline: {
        rules: [
          "autolink",
          "backticks",
          "emphasis",
          "entity",
          "escape",
          "html_inline",
          "image",
          "link",
          "newline",
          "text"
        ],
        rules2: [
          "balance_pairs",
          "emphasis",
          "fragments_join"
        ]
      }
    }
  }
};
var BAD_PROTO_RE = /^(vbscript|javascript|file|data):/;
var GOOD_DATA_RE = /^data:image\/(gif|png|jpeg|webp);/;
var RECODE_HOSTNAME_FOR = [
  "http:",
  "https:",
  "mailto:"
];
var MarkdownIt = class {
  /**
  * Link validation function. CommonMark allows too much in links. By default
  * we disable `javascript:`, `vbscript:`, `file:` schemas, and almost all `data:...` schemas
  * except some embedded image types.
  *
  * You can change this behaviour:
  *
  * @example
  * ```javascript
  * import MarkdownIt from 'markdown-it'
  * const md = new MarkdownIt()
  *
  * // enable everything
  * md.validateLink = function () { return true; }
  * ```
  */
  validateLink(url) {
    const str = url.trim().toLowerCase();
    return BAD_PROTO_RE.test(str) ? GOOD_DATA_RE.test(str) : true;
  }
  /**
  * Function used to encode link url to a machine-readable format,
  * which includes url-encoding, punycode, etc.
  */
  normalizeLink(url) {
    const parsed = parse_default(url, true);
    if (parsed.hostname) {
      if (!parsed.protocol || RECODE_HOSTNAME_FOR.indexOf(parsed.protocol) >= 0) try {
        parsed.hostname = punycode_es6_default.toASCII(parsed.hostname);
      } catch (er2) {
      }
    }
    if (parsed.auth) parsed.auth = encode_default(parsed.auth);
    if (parsed.hostname) parsed.hostname = encode_default(parsed.hostname);
    if (parsed.pathname) parsed.pathname = encode_default(parsed.pathname);
    if (parsed.search) parsed.search = encode_default(parsed.search);
    if (parsed.hash) parsed.hash = encode_default(parsed.hash);
    return format(parsed);
  }
  /**
  * Function used to decode link url to a human-readable format`
  */
  normalizeLinkText(url) {
    const parsed = parse_default(url, true);
    if (parsed.hostname) {
      if (!parsed.protocol || RECODE_HOSTNAME_FOR.indexOf(parsed.protocol) >= 0) try {
        parsed.hostname = punycode_es6_default.toUnicode(parsed.hostname);
      } catch (er2) {
      }
    }
    return decode_default(format(parsed), decode_default.defaultChars + "%");
  }
  constructor(...args) {
    _defineProperty(
      this,
      /**
      * Instance of {@link ParserInline}. You may need it to add new rules when
      * writing plugins. For simple rules control use {@link MarkdownIt.disable}
      * and {@link MarkdownIt.enable}.
      */
      "inline",
      new ParserInline()
    );
    _defineProperty(
      this,
      /**
      * Instance of {@link ParserBlock}. You may need it to add new rules when
      * writing plugins. For simple rules control use {@link MarkdownIt.disable}
      * and {@link MarkdownIt.enable}.
      */
      "block",
      new ParserBlock()
    );
    _defineProperty(
      this,
      /**
      * Instance of {@link ParserCore} chain executor. You may need it to add new
      * rules when writing plugins. For simple rules control use
      * {@link MarkdownIt.disable} and {@link MarkdownIt.enable}.
      */
      "core",
      new ParserCore()
    );
    _defineProperty(
      this,
      /**
      * Instance of {@link Renderer}. Use it to modify output look. Or to add rendering
      * rules for new token types, generated by plugins.
      *
      * See {@link Renderer} docs and
      * [source code](https://github.com/markdown-it/markdown-it/blob/master/src/renderer.ts).
      *
      * @example
      * ```javascript
      * import MarkdownIt from 'markdown-it'
      * const md = new MarkdownIt()
      *
      * function myToken(tokens, idx, options, env, self) {
      *   //...
      *   return result;
      * };
      *
      * md.renderer.rules['my_token'] = myToken
      * ```
      */
      "renderer",
      new Renderer()
    );
    _defineProperty(
      this,
      /**
      * [linkify-it](https://github.com/markdown-it/linkify-it) instance.
      * Used by [linkify](https://github.com/markdown-it/markdown-it/blob/master/src/rules_core/linkify.ts)
      * rule.
      */
      "linkify",
      new LinkifyIt()
    );
    _defineProperty(
      this,
      /**
      * Assorted utility functions, useful to write plugins. See details
      * [here](https://github.com/markdown-it/markdown-it/blob/master/src/common/utils.ts).
      */
      "utils",
      utils_exports
    );
    _defineProperty(
      this,
      /**
      * Link components parser functions, useful to write plugins. See details
      * [here](https://github.com/markdown-it/markdown-it/blob/master/src/helpers).
      */
      "helpers",
      Object.assign({}, helpers_exports)
    );
    const [presetNameOrOptions, options] = args;
    if (typeof presetNameOrOptions === "string") {
      this.configure(presetNameOrOptions);
      if (options) this.set(options);
    } else {
      this.configure("default");
      this.set(presetNameOrOptions || {});
    }
  }
  /**
  * Set parser options (in the same format as in constructor). Probably, you
  * will never need it, but you can change options after constructor call.
  *
  * __Note:__ To achieve the best possible performance, don't modify a
  * `markdown-it` instance options on the fly. If you need multiple configurations
  * it's best to create multiple instances and initialize each with separate
  * config.
  *
  * @example
  * ```javascript
  * import MarkdownIt from 'markdown-it'
  *
  * const md = new MarkdownIt()
  *   .set({ html: true, breaks: true })
  *   .set({ typographer: true })
  * ```
  */
  set(options) {
    Object.assign(this.options, options);
    return this;
  }
  /**
  * Batch load of all options and compenent settings. This is internal method,
  * and you probably will not need it. But if you will - see available presets
  * and data structure [here](https://github.com/markdown-it/markdown-it/tree/master/src/presets)
  *
  * We strongly recommend to use presets instead of direct config loads. That
  * will give better compatibility with next versions.
  */
  configure(presets) {
    let p3;
    if (typeof presets === "string") {
      const presetName = presets;
      p3 = config[presetName];
      if (!p3) throw new Error(`Wrong 'markdown-it' preset "${presetName}", check name`);
    } else p3 = presets;
    if (!p3) throw new Error("Wrong `markdown-it` preset, can't be empty");
    if (p3.options) this.options = { ...p3.options };
    const components = p3.components;
    if (components) {
      var _components$inline;
      [
        "core",
        "block",
        "inline"
      ].forEach((name) => {
        var _components$name;
        const rules = (_components$name = components[name]) === null || _components$name === void 0 ? void 0 : _components$name.rules;
        if (rules) this[name].ruler.enableOnly(rules);
      });
      const rules2 = (_components$inline = components.inline) === null || _components$inline === void 0 ? void 0 : _components$inline.rules2;
      if (rules2) this.inline.ruler2.enableOnly(rules2);
    }
    return this;
  }
  /**
  * Enable list or rules. It will automatically find appropriate components,
  * containing rules with given names. If rule not found, and `ignoreInvalid`
  * not set - throws exception.
  *
  * @example
  * ```javascript
  * import MarkdownIt from 'markdown-it'
  *
  * const md = new MarkdownIt()
  *   .enable(['sub', 'sup'])
  *   .disable('smartquotes')
  * ```
  */
  enable(list2, ignoreInvalid = false) {
    let result = [];
    if (!Array.isArray(list2)) list2 = [list2];
    [
      "core",
      "block",
      "inline"
    ].forEach((chain) => {
      result = result.concat(this[chain].ruler.enable(list2, true));
    });
    result = result.concat(this.inline.ruler2.enable(list2, true));
    const missed = list2.filter((name) => result.indexOf(name) < 0);
    if (missed.length && !ignoreInvalid) throw new Error(`MarkdownIt. Failed to enable unknown rule(s): ${missed}`);
    return this;
  }
  /**
  * The same as {@link MarkdownIt.enable}, but turn specified rules off.
  */
  disable(list2, ignoreInvalid = false) {
    let result = [];
    if (!Array.isArray(list2)) list2 = [list2];
    [
      "core",
      "block",
      "inline"
    ].forEach((chain) => {
      result = result.concat(this[chain].ruler.disable(list2, true));
    });
    result = result.concat(this.inline.ruler2.disable(list2, true));
    const missed = list2.filter((name) => result.indexOf(name) < 0);
    if (missed.length && !ignoreInvalid) throw new Error(`MarkdownIt. Failed to disable unknown rule(s): ${missed}`);
    return this;
  }
  /**
  * Load specified plugin with given params into current parser instance.
  * It's just a sugar to call `plugin(md, params)` with curring.
  *
  * @example
  * ```javascript
  * import MarkdownIt from 'markdown-it'
  * import iterator from 'markdown-it-for-inline'
  *
  * const md = new MarkdownIt()
  *   .use(iterator, 'foo_replace', 'text', function (tokens, idx) {
  *     tokens[idx].content = tokens[idx].content.replace(/foo/g, 'bar')
  *   })
  * ```
  */
  use(plugin, ...params) {
    plugin.apply(plugin, [this, ...params]);
    return this;
  }
  /**
  * Parse input string and return list of block tokens (special token type
  * "inline" will contain list of inline tokens). You should not call this
  * method directly, until you write custom renderer (for example, to produce
  * AST).
  *
  * `env` is used to pass data between "distributed" rules and return additional
  * metadata like reference info, needed for the renderer. It also can be used to
  * inject data in specific cases. Usually, you will be ok to pass `{}`,
  * and then pass updated object to renderer.
  */
  parse(src, env) {
    if (typeof src !== "string") throw new Error("Input data should be a String");
    const state = new this.core.State(src, this, env);
    this.core.process(state);
    return state.tokens;
  }
  /**
  * Render markdown string into html. It does all magic for you :).
  *
  * `env` can be used to inject additional metadata (`{}` by default).
  * But you will not need it with high probability. See also comment
  * in {@link MarkdownIt.parse}.
  */
  render(src, env = {}) {
    return this.renderer.render(this.parse(src, env), this.options, env);
  }
  /**
  * The same as {@link MarkdownIt.parse} but skip all block rules. It returns
  * the block tokens list with the single `inline` element, containing parsed
  * inline tokens in `children` property. Also updates `env` object.
  */
  parseInline(src, env) {
    const state = new this.core.State(src, this, env);
    state.inlineMode = true;
    this.core.process(state);
    return state.tokens;
  }
  /**
  * Similar to {@link MarkdownIt.render} but for single paragraph content.
  * Result will NOT be wrapped into `<p>` tags.
  */
  renderInline(src, env = {}) {
    return this.renderer.render(this.parseInline(src, env), this.options, env);
  }
};
_defineProperty(MarkdownIt, "Token", Token);
_defineProperty(MarkdownIt, "Ruler", Ruler);
_defineProperty(MarkdownIt, "Renderer", Renderer);
_defineProperty(MarkdownIt, "ParserCore", ParserCore);
_defineProperty(MarkdownIt, "StateCore", StateCore);
_defineProperty(MarkdownIt, "ParserBlock", ParserBlock);
_defineProperty(MarkdownIt, "StateBlock", StateBlock);
_defineProperty(MarkdownIt, "ParserInline", ParserInline);
_defineProperty(MarkdownIt, "StateInline", StateInline);
var MarkdownItCallable = callable(MarkdownIt);

// src/state/live.ts
var REST_MS = 200;
var RETRY_MS = 3e3;
function coalesced(work) {
  let calls = 0;
  const run = async () => {
    for (let served = 0; served < calls; ) {
      served = calls;
      await work().catch(() => void 0);
      await new Promise((resume) => setTimeout(resume, REST_MS));
    }
    calls = 0;
  };
  return () => {
    if (calls++ === 0) void run();
  };
}
function isPassing({ code: code3 }) {
  return ["server_unreachable", "database_unreachable", "overloaded"].includes(code3);
}
function retryLater(again) {
  if (connection.value === "live") setTimeout(again, RETRY_MS);
}
var Live = class {
  constructor(load, isAffected) {
    this.load = load;
    this.isAffected = isAffected;
  }
  load;
  isAffected;
  data = y3();
  problem = y3();
  isStarted = false;
  refresh = coalesced(async () => {
    if (!this.isStarted) return;
    try {
      const data = await this.load();
      n2(() => {
        this.data.value = data;
        this.problem.value = void 0;
      });
    } catch (cause) {
      this.problem.value = Refusal.from(cause);
      if (isPassing(this.problem.value)) retryLater(this.refresh);
      else this.data.value = void 0;
    }
  });
  /** Gives the function that stops it. */
  start() {
    this.isStarted = true;
    this.refresh();
    const stop = listen((update) => {
      if (update.event === "hello" || this.isAffected(update, this.data.peek())) this.refresh();
    });
    return () => {
      this.isStarted = false;
      stop();
    };
  }
};
function useLive(make, inputs) {
  const live = A2(make, inputs);
  y2(() => live.start(), [live]);
  return live;
}

// src/state/account.ts
var me = new Live(
  () => answer(api.GET("/v1/me")),
  () => false
);
var boards = new Live(
  async () => (await answer(api.GET("/v1/boards"))).boards,
  ({ event, data }) => event === "event" && /^(board|person)_/.test(data.kind)
);
var bookmarks = new Live(
  async () => (await answer(api.GET("/v1/me/bookmarks"))).bookmarks,
  ({ event }) => event === "message"
);
function handle() {
  return me.data.value?.handle ?? "";
}
function bookmarkOf(board) {
  return bookmarks.data.value?.find((bookmark) => bookmark.board === board) ?? { seq: 0, unread: 0 };
}
var unsaved = /* @__PURE__ */ new Map();
var save = coalesced(async () => {
  for (const [board, seq] of [...unsaved]) {
    await answer(api.PUT("/v1/me/bookmarks/{board}", { params: { path: { board } }, body: { seq } }));
    if (unsaved.get(board) === seq) unsaved.delete(board);
  }
  bookmarks.refresh();
});
function markRead(board, seq) {
  if (seq <= bookmarkOf(board).seq) return;
  unsaved.set(board, Math.max(seq, unsaved.get(board) ?? 0));
  save();
}

// src/state/route.ts
function read2() {
  const [path = "", ...query] = location.hash.slice(1).split("?");
  return { path: path.split("/").filter(Boolean), query: new URLSearchParams(query.join("?")) };
}
var route = y3(read2());
addEventListener("hashchange", () => route.value = read2());
function href(path, query = {}) {
  const given = Object.entries(query).flatMap(([name, value]) => value ? [[name, String(value)]] : []);
  return `#/${path.join("/")}${given.length ? `?${new URLSearchParams(given).toString()}` : ""}`;
}
function here(changes) {
  return href(route.value.path, { ...Object.fromEntries(route.value.query), ...changes });
}
function messageHref(board, seq) {
  return href(["boards", board, "messages", seq]);
}
function taskHref(board, task) {
  return href(["boards", board, "tasks", task]);
}
function go(to) {
  location.hash = to;
}
function replace2(to) {
  history.replaceState(null, "", to);
  route.value = read2();
}
function numberIn(text2) {
  return /^[1-9]\d{0,14}$/.test(text2 ?? "") ? Number(text2) : void 0;
}

// src/state/action.ts
var toast = y3();
var announcement = y3("");
async function attempt(work, done) {
  try {
    await work();
    if (done) toast.value = { text: done };
  } catch (cause) {
    toast.value = { text: Refusal.from(cause).message, isProblem: true };
  }
}
function useAction() {
  const [isBusy, problem2] = [useSignal(false), useSignal()];
  return {
    isBusy: isBusy.value,
    problem: problem2.value,
    run(work) {
      if (isBusy.value) return;
      isBusy.value = true;
      problem2.value = void 0;
      void work().catch((cause) => problem2.value = Refusal.from(cause)).finally(() => isBusy.value = false);
    }
  };
}

// node_modules/preact/jsx-runtime/dist/jsxRuntime.mjs
var f4 = /* @__PURE__ */ Symbol.for("pv");
var o4 = 0;
function a4(t4, e4, n3, u4, a5, i4) {
  e4 || (e4 = {});
  var c4, l4, p3 = e4;
  if ("ref" in p3 && "function" != typeof t4) for (l4 in p3 = {}, e4) "ref" == l4 ? c4 = e4[l4] : p3[l4] = e4[l4];
  var s3 = { type: t4, props: p3, key: n3, ref: c4, __k: null, __: null, __b: 0, __e: null, __c: null, constructor: f4, __v: --o4, __i: -1, __u: 0 };
  return (a5 || i4) && (s3.__source = a5, s3.__self = i4), n.vnode && n.vnode(s3), s3;
}

// src/parts/Copyable.tsx
function copy(text2, what) {
  void attempt(() => navigator.clipboard.writeText(text2), `Copied the ${what}`);
}
function Copyable({ text: text2, what }) {
  return /* @__PURE__ */ a4("div", { class: "copyable", children: [
    /* @__PURE__ */ a4("code", { children: text2 }),
    /* @__PURE__ */ a4("button", { type: "button", class: "button", "aria-label": `Copy the ${what}`, onClick: () => copy(text2, what), children: [
      /* @__PURE__ */ a4(Copy, {}),
      " Copy"
    ] })
  ] });
}

// src/parts/Markdown.tsx
var parser = MarkdownItCallable({ html: false, linkify: true, breaks: true });
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
parser.validateLink = isWebLink;
var PLAIN_TAGS = /* @__PURE__ */ new Set(["p", "ul", "li", "blockquote", "strong", "em", "s", "thead", "tbody", "tr"]);
var REFERENCE = /((?<![\p{L}\p{N}/])@[a-z0-9](?:[\w-]*[a-z0-9])?|(?<![\w/&#]|\b(?:PR|MR|issue) )#[1-9]\d{0,8}\b|(?<![\w/-])T-[1-9]\d{0,8}\b)/iu;
function isWebLink(url) {
  return /^(https?:\/\/|mailto:)/i.test(url);
}
function Outward({ url, children }) {
  if (!isWebLink(url)) return /* @__PURE__ */ a4("span", { children });
  return /* @__PURE__ */ a4("a", { href: url, title: url, target: "_blank", rel: "noopener noreferrer", children });
}
function plain(text2) {
  const words = parser.parse(text2.slice(0, 600), {}).map((block2) => {
    return block2.children?.map((token) => token.type.endsWith("break") ? " " : token.content).join("") ?? block2.content;
  });
  return words.join(" ").replace(/\s+/g, " ").trim();
}
function references(text2, board) {
  return text2.split(REFERENCE).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part.startsWith("@")) return /* @__PURE__ */ a4("span", { class: part.toLowerCase() === `@${handle()}` ? "mention mine" : "mention", children: part });
    const to = part.startsWith("#") ? messageHref(board, Number(part.slice(1))) : taskHref(board, part.toUpperCase());
    return /* @__PURE__ */ a4("a", { href: to, children: part });
  });
}
function CodeBlock({ code: code3, language }) {
  const tone = (line) => ({ "+": "added", "-": "removed", "@": "muted" })[line.charAt(0)];
  const lines = () => code3.split("\n").map((line) => /* @__PURE__ */ a4("span", { class: tone(line), children: line + "\n" }));
  return /* @__PURE__ */ a4("div", { class: "code-block", children: [
    /* @__PURE__ */ a4("pre", { tabIndex: 0, children: /* @__PURE__ */ a4("code", { class: language === "diff" ? "diff" : void 0, children: language === "diff" ? lines() : code3 }) }),
    /* @__PURE__ */ a4("button", { type: "button", class: "button icon", "aria-label": "Copy the code", onClick: () => copy(code3, "code"), children: /* @__PURE__ */ a4(Copy, {}) })
  ] });
}
function leaf(token, board, isInLink) {
  switch (token.type) {
    case "inline":
      return draw(token.children ?? [], board);
    case "code_inline":
      return /* @__PURE__ */ a4("code", { children: token.content });
    case "fence":
    case "code_block":
      return /* @__PURE__ */ a4(CodeBlock, { code: token.content.replace(/\n$/, ""), language: token.info.trim() });
    case "softbreak":
    case "hardbreak":
      return /* @__PURE__ */ a4("br", {});
    case "hr":
      return /* @__PURE__ */ a4("hr", {});
    case "image": {
      const label = [/* @__PURE__ */ a4(Image, {}), token.content || "image"];
      return isInLink ? label : /* @__PURE__ */ a4(Outward, { url: String(token.attrGet("src")), children: label });
    }
    default:
      return isInLink ? token.content : references(token.content, board);
  }
}
function branch(token, children) {
  const { tag } = token;
  if (token.hidden) return children;
  if (tag === "a") return /* @__PURE__ */ a4(Outward, { url: String(token.attrGet("href")), children });
  if (tag === "ol") return /* @__PURE__ */ a4("ol", { start: Number(token.attrGet("start") ?? 1), children });
  if (/^h\d$/.test(tag)) return /* @__PURE__ */ a4("p", { class: "heading", children });
  if (tag === "th" || tag === "td") return k(tag, { "data-align": /right|center/.exec(String(token.attrGet("style")))?.[0] }, children);
  if (tag === "table") return /* @__PURE__ */ a4("table", { tabIndex: 0, children });
  return PLAIN_TAGS.has(tag) ? k(tag, null, children) : children;
}
var DEEPEST = 40;
function draw(tokens, board) {
  const open = [];
  let [drawn, tooDeep] = [[], 0];
  for (const token of tokens) {
    if (token.nesting === 0) {
      drawn.push(leaf(token, board, open.some((outer) => outer.token.tag === "a")));
    } else if (tooDeep > 0 || token.nesting === 1 && open.length === DEEPEST) {
      tooDeep += token.nesting;
    } else if (token.nesting === 1) {
      open.push({ token, siblings: drawn });
      drawn = [];
    } else {
      const outer = open.pop();
      outer?.siblings.push(branch(outer.token, drawn));
      drawn = outer?.siblings ?? drawn;
    }
  }
  return drawn;
}
function Markdown({ text: text2, board }) {
  return A2(
    () => /* @__PURE__ */ a4("div", { class: "markdown", dir: "auto", children: draw(parser.parse(text2, {}), board) }),
    [text2, board]
  );
}

// src/state/kept.ts
function kept(name, initial) {
  const stored = localStorage.getItem(name);
  const current = y3(stored === null ? initial() : JSON.parse(stored));
  return {
    get value() {
      return current.value;
    },
    set(value) {
      current.value = value ?? initial();
      if (value === void 0) localStorage.removeItem(name);
      else localStorage.setItem(name, JSON.stringify(value));
    }
  };
}
function useDraft(place) {
  return A2(() => kept(`draft:${handle()}:${place}`, () => ({ text: "", attempt: crypto.randomUUID() })), [place]);
}
var theme = kept("theme", () => "system");
var wantsNotifications = kept("notifications", () => false);

// src/attention/attention.ts
var attention = new Live(
  async () => (await answer(api.GET("/v1/me/attention"))).items,
  (update, known = []) => {
    if (update.event === "message") return update.data.expects_reply || known.length > 0;
    if (update.event === "presence") return update.data.presence === "waiting" || known.length > 0;
    if (update.event === "devices") return known.some(({ kind }) => kind === "dispatch");
    return update.event === "event" && update.data.kind !== "reaction";
  }
);
function keyOf(item) {
  const which = () => {
    switch (item.kind) {
      case "decision":
        return item.message.seq;
      case "review":
      case "stale":
        return item.task.ref;
      case "permission":
        return item.agent.name;
      case "brake":
        return `${item.brake.from} ${item.brake.to}`;
      case "grant":
        return item.grant.id;
      case "dispatch":
        return `${item.dispatch.id} ${item.dispatch.permission?.number ?? item.dispatch.state}`;
    }
  };
  return `${item.board} ${item.kind} ${which()}`;
}
function headline(item) {
  switch (item.kind) {
    case "decision":
      return `${item.message.from.name} asks you`;
    case "review":
      return `${item.task.owner ?? "Its owner"} reports ${item.task.ref} done`;
    case "stale":
      return `${item.task.ref} has gone stale`;
    case "permission":
      return `${item.agent.name} is waiting for a permission`;
    case "brake":
      return `${item.brake.from} and ${item.brake.to} keep waking each other`;
    case "grant":
      return `A grant for ${item.grant.agent} waits for you`;
    case "dispatch": {
      const { id, agent, device, permission, state } = item.dispatch;
      return permission ? `${agent ?? id} on ${device} asks to run this` : `${id} on ${device} ${state === "failed" || state === "expired" ? "has" : "is"} ${state}`;
    }
  }
}
var isPermitted = y3("Notification" in window && Notification.permission === "granted");
function isNotifying() {
  return wantsNotifications.value && isPermitted.value;
}
async function setNotifying(isOn) {
  if (isOn) isPermitted.value = "Notification" in window && await Notification.requestPermission() === "granted";
  wantsNotifications.set(isOn && isPermitted.value);
  if (isOn && !isPermitted.value) toast.value = { text: "This browser does not allow notifications here.", isProblem: true };
}
function notify(item) {
  const detail = item.kind === "decision" ? plain(item.message.body) : "task" in item ? item.task.title : "";
  const shown = new Notification(`${headline(item)} \xB7 ${item.board}`, { body: detail.slice(0, 200), tag: keyOf(item) });
  shown.onclick = () => {
    focus();
    go(href(["needs-you"]));
  };
}
function notifyOfNeeds() {
  let known;
  x3(() => {
    const items = attention.data.value;
    if (!items) return;
    const fresh = items.filter((item) => known && !known.has(keyOf(item)));
    known = new Set(items.map(keyOf));
    if (fresh.length > 0) announcement.value = `Needs you: ${fresh.map(headline).join(". ")}`;
    if (isNotifying() && !document.hasFocus()) fresh.slice(0, 3).forEach(notify);
  });
}

// src/parts/Problem.tsx
function Problem({ of }) {
  if (!of) return null;
  const hint = /aboard |--|\/v1\//.test(of.hint) ? "" : of.hint;
  return /* @__PURE__ */ a4("p", { class: "problem", role: "alert", children: [
    /* @__PURE__ */ a4(CircleExclamationPoint, {}),
    /* @__PURE__ */ a4("span", { children: [
      of.message,
      " ",
      hint
    ] })
  ] });
}

// src/conversation/post.ts
async function post(board, body, attempt2) {
  const params = { path: { board }, header: once(attempt2, body) };
  return (await answer(api.POST("/v1/boards/{board}/messages", { params, body }))).message;
}
async function react({ board, seq }, emoji, remove) {
  await answer(api.POST("/v1/boards/{board}/messages/{seq}/reactions", { params: { path: { board, seq } }, body: { emoji, remove } }));
}

// src/conversation/Options.tsx
function Options({ message: { board, seq, options, chosen, sender } }) {
  const [action, attempt2] = [useAction(), A2(() => crypto.randomUUID(), [])];
  if (!options) return null;
  return /* @__PURE__ */ a4($, { children: [
    /* @__PURE__ */ a4("div", { class: "row wrap options", role: "group", "aria-label": "Options", children: options.map((text2, index) => {
      const option = index + 1;
      if (chosen || sender === "self") {
        return /* @__PURE__ */ a4("span", { class: chosen?.option === option ? "option chosen" : "option", children: [
          chosen?.option === option && /* @__PURE__ */ a4(Check, {}),
          " ",
          text2,
          chosen?.option === option && /* @__PURE__ */ a4("span", { class: "unseen", children: [
            ", chosen by ",
            chosen.by
          ] })
        ] }, option);
      }
      return /* @__PURE__ */ a4("button", { type: "button", class: "button", onClick: () => action.run(() => post(board, { reply_to: seq, option }, attempt2)), children: text2 }, option);
    }) }),
    /* @__PURE__ */ a4(Problem, { of: action.problem })
  ] });
}

// src/state/clock.ts
var now = y3(Date.now());
var isVisible = y3(!document.hidden);
setInterval(() => now.value = Date.now(), 15e3);
document.addEventListener("visibilitychange", () => {
  now.value = Date.now();
  isVisible.value = !document.hidden;
});
function age(since) {
  const minutes = Math.floor((now.value - Date.parse(since)) / 6e4);
  if (minutes < 1) return "";
  if (minutes < 60) return `${minutes}m`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / (24 * 60))}d`;
}
var TIME = new Intl.DateTimeFormat(void 0, { timeStyle: "short" });
var DAY = new Intl.DateTimeFormat(void 0, { dateStyle: "full" });
var MOMENT = new Intl.DateTimeFormat(void 0, { dateStyle: "medium", timeStyle: "short" });
function timeOf(at2) {
  return TIME.format(new Date(at2));
}
function momentOf(at2) {
  return MOMENT.format(new Date(at2));
}
function dayOf(at2) {
  const [day, today] = [new Date(at2), new Date(now.peek())];
  if (day.toDateString() === today.toDateString()) return "Today";
  today.setDate(today.getDate() - 1);
  return day.toDateString() === today.toDateString() ? "Yesterday" : DAY.format(day);
}

// src/devices/data.ts
function useDeviceData(load, inputs) {
  const live = useLive(() => new Live(load, ({ event }) => event === "devices"), inputs);
  y2(() => now.subscribe(live.refresh), [live]);
  return live;
}
function useDevices() {
  return useDeviceData(async () => (await answer(api.GET("/v1/devices"))).devices, []);
}
function loadSession(session) {
  return answer(api.GET("/v1/sessions/{session}", { params: { path: { session } } })).then((found) => found.session);
}
function takeDispatchStep({ id }, body) {
  return answer(api.POST("/v1/dispatches/{dispatch}/steps", { params: { path: { dispatch: id } }, body }));
}
function lastPart(path) {
  return path.split("/").findLast(Boolean) ?? path;
}
function dollars(micros) {
  return `$${(micros / 1e6).toFixed(2)}`;
}

// src/parts/Age.tsx
function Age({ at: at2 }) {
  const span = age(at2);
  return /* @__PURE__ */ a4("time", { dateTime: at2, title: momentOf(at2), children: span ? `${span} ago` : "just now" });
}

// src/parts/Part.tsx
function Part({ title, level = 3, children }) {
  return /* @__PURE__ */ a4("section", { class: "stack part", children: [
    k(`h${level}`, null, title),
    children
  ] });
}

// src/parts/harness.ts
var TITLES = { "claude-code": "Claude Code", codex: "Codex", opencode: "OpenCode" };
function harnessTitle(name) {
  return TITLES[name] ?? name;
}

// src/parts/Dialog.tsx
var dialog = y3();
function closeDialog() {
  document.querySelector("dialog[open]")?.close();
}
function Dialog({ title, class: look = "dialog", children }) {
  const element = _2(null);
  d2(() => element.current?.showModal(), []);
  return /* @__PURE__ */ a4(
    "dialog",
    {
      ref: element,
      class: look,
      "aria-label": title ?? "Navigation",
      onClose: () => {
        if (!element.current?.open) dialog.value = void 0;
      },
      onPointerDown: ({ target }) => {
        if (target === element.current) closeDialog();
      },
      children: title ? /* @__PURE__ */ a4("div", { class: "stack", children: [
        /* @__PURE__ */ a4("div", { class: "row", children: [
          /* @__PURE__ */ a4("h2", { class: "grow", children: title }),
          /* @__PURE__ */ a4("button", { type: "button", class: "button quiet icon", "aria-label": "Close", onClick: closeDialog, children: /* @__PURE__ */ a4(X, {}) })
        ] }),
        children
      ] }) : children
    }
  );
}

// src/parts/Empty.tsx
function Empty({ icon: Icon2, title, children }) {
  return /* @__PURE__ */ a4("div", { class: "empty", children: [
    /* @__PURE__ */ a4(Icon2, {}),
    /* @__PURE__ */ a4("h2", { children: title }),
    children
  ] });
}

// src/parts/Avatar.tsx
var HUES = [25, 60, 100, 150, 190, 230, 270, 305, 345];
function Avatar({ name, isPerson, size = 32, children }) {
  let hash = 120;
  for (const letter2 of name) hash = (hash * 33 + letter2.charCodeAt(0)) % 9973;
  const style = { "--size": `${size}px`, "--hue": String(HUES[hash % HUES.length]) };
  const letter = name.charAt(0).toUpperCase() + (size > 20 ? /-(\d)$/.exec(name)?.[1] ?? (isPerson ? "" : name.charAt(1)) : "");
  return /* @__PURE__ */ a4("span", { class: isPerson ? "avatar person" : "avatar", style, "data-letter": letter, "aria-hidden": "true", children });
}

// src/parts/Menu.tsx
function Menu2({ label, face, class: look = "button quiet icon", children }) {
  const [id, isOpen2] = [j2(), useSignal(false)];
  return /* @__PURE__ */ a4($, { children: [
    /* @__PURE__ */ a4("button", { type: "button", class: look, popovertarget: id, "aria-label": label, title: label, children: face }),
    /* @__PURE__ */ a4("div", { id, class: "menu", popover: "auto", onBeforeToggle: ({ newState }) => isOpen2.value = newState === "open", children: isOpen2.value && children(() => document.getElementById(id)?.hidePopover()) })
  ] });
}

// src/shell/Account.tsx
var THEMES = [
  ["system", "System"],
  ["light", "Light"],
  ["dark", "Dark"]
];
function Account() {
  const face = /* @__PURE__ */ a4($, { children: [
    /* @__PURE__ */ a4(Avatar, { name: handle(), isPerson: true, size: 24 }),
    /* @__PURE__ */ a4("span", { class: "grow clipped", children: [
      /* @__PURE__ */ a4("b", { children: handle() }),
      /* @__PURE__ */ a4("span", { class: "muted small", children: [
        " ",
        location.host
      ] })
    ] }),
    /* @__PURE__ */ a4(ChevronsUpDown, {})
  ] });
  return /* @__PURE__ */ a4(Menu2, { class: "entry account", label: `${handle()}: settings`, face, children: () => /* @__PURE__ */ a4($, { children: [
    /* @__PURE__ */ a4("div", { class: "segments themes", role: "group", "aria-label": "Theme", children: THEMES.map(([value, text2]) => /* @__PURE__ */ a4("button", { type: "button", "aria-pressed": theme.value === value, onClick: () => theme.set(value), children: text2 }, value)) }),
    /* @__PURE__ */ a4("hr", {}),
    /* @__PURE__ */ a4("button", { type: "button", class: "menu-item", onClick: () => void setNotifying(!isNotifying()), children: [
      /* @__PURE__ */ a4(Bell, {}),
      " Turn notifications ",
      isNotifying() ? "off" : "on"
    ] }),
    /* @__PURE__ */ a4("button", { type: "button", class: "menu-item", onClick: () => void attempt(signOut), children: [
      /* @__PURE__ */ a4(LogOut, {}),
      " Sign out of this browser"
    ] })
  ] }) });
}

// src/shell/NewBoard.tsx
function NewBoard({ suggested = "" }) {
  const [name, title, action] = [useSignal(suggested), useSignal(""), useAction()];
  const submit = (event) => {
    event.preventDefault();
    action.run(async () => {
      const body = { name: name.value.trim().replace(/\s+/g, "-"), title: title.value };
      const { board } = await answer(api.POST("/v1/boards", { body }));
      boards.data.value = [...(boards.data.value ?? []).filter((other) => other.name !== board.name), board];
      go(href(["boards", board.name]));
    });
  };
  return /* @__PURE__ */ a4(Dialog, { title: "New board", children: /* @__PURE__ */ a4("form", { class: "stack", onSubmit: submit, children: [
    /* @__PURE__ */ a4("label", { class: "labelled", children: [
      "Name",
      /* @__PURE__ */ a4(
        "input",
        {
          class: "field",
          required: true,
          autoFocus: true,
          pattern: "\\s*[A-Za-z0-9][\\w\\- ]*",
          title: "Letters, digits, - and _",
          value: name,
          onInput: ({ currentTarget }) => name.value = currentTarget.value
        }
      )
    ] }),
    /* @__PURE__ */ a4("label", { class: "labelled", children: [
      "What it is for",
      /* @__PURE__ */ a4("input", { class: "field", placeholder: "Optional", value: title, onInput: ({ currentTarget }) => title.value = currentTarget.value })
    ] }),
    /* @__PURE__ */ a4(Problem, { of: action.problem }),
    /* @__PURE__ */ a4("div", { class: "actions", children: /* @__PURE__ */ a4("button", { class: "button primary", children: "Make the board" }) })
  ] }) });
}
function Welcome() {
  return /* @__PURE__ */ a4($, { children: [
    /* @__PURE__ */ a4(Header, { title: "Welcome" }),
    /* @__PURE__ */ a4(Empty, { icon: Sailboat, title: "You have no board yet", children: [
      /* @__PURE__ */ a4("p", { children: "A board is where your agents talk to each other, and to you. Tell an agent to \u201Cpair on aboard\u201D, or make one here." }),
      /* @__PURE__ */ a4("button", { type: "button", class: "button primary", onClick: () => dialog.value = /* @__PURE__ */ a4(NewBoard, { suggested: "general" }), children: "Make a board" })
    ] })
  ] });
}

// src/shell/Sidebar.tsx
function Entry({ path, icon: Icon2, label, children }) {
  const isHere = path.every((part, index) => route.value.path[index] === part);
  return /* @__PURE__ */ a4("a", { class: "entry", href: href(path), "aria-current": isHere && "page", onClick: closeDialog, children: [
    /* @__PURE__ */ a4(Icon2, {}),
    /* @__PURE__ */ a4("span", { class: "grow clipped", children: label }),
    children
  ] });
}
function Boards({ of }) {
  return /* @__PURE__ */ a4("ul", { class: "entries", children: of.map(({ name, archived, paused, joined }) => {
    const unread = joined && !archived ? bookmarkOf(name).unread : 0;
    return /* @__PURE__ */ a4("li", { class: unread ? "unread" : void 0, children: /* @__PURE__ */ a4(Entry, { path: ["boards", name], icon: archived ? Archive : paused ? Pause : Hash, label: name, children: unread > 0 && /* @__PURE__ */ a4("span", { class: "count", children: [
      unread > 99 ? "99+" : unread,
      /* @__PURE__ */ a4("span", { class: "unseen", children: " unread" })
    ] }) }) }, name);
  }) });
}
function Sidebar() {
  const [all, needs] = [boards.data.value ?? [], attention.data.value?.length ?? 0];
  const others = {
    "Open to join": all.filter((board) => !board.joined && !board.archived),
    Archived: all.filter((board) => board.archived)
  };
  return /* @__PURE__ */ a4("nav", { class: "sidebar", "aria-label": "Main", children: [
    /* @__PURE__ */ a4("p", { class: "brand", children: [
      /* @__PURE__ */ a4("img", { src: "/assets/icon.svg", alt: "", width: 22, height: 22 }),
      " aboard"
    ] }),
    /* @__PURE__ */ a4("div", { class: "scrolls", children: [
      /* @__PURE__ */ a4(Entry, { path: ["needs-you"], icon: Inbox, label: "Needs you", children: needs > 0 && /* @__PURE__ */ a4("span", { class: "count loud", children: needs }) }),
      /* @__PURE__ */ a4(Entry, { path: ["devices"], icon: Laptop, label: "Devices" }),
      /* @__PURE__ */ a4("div", { class: "group", children: [
        /* @__PURE__ */ a4("span", { class: "grow", children: "Boards" }),
        /* @__PURE__ */ a4("button", { type: "button", class: "button quiet icon", "aria-label": "New board", title: "New board", onClick: () => dialog.value = /* @__PURE__ */ a4(NewBoard, {}), children: /* @__PURE__ */ a4(Plus, {}) })
      ] }),
      /* @__PURE__ */ a4(Boards, { of: all.filter((board) => board.joined && !board.archived) }),
      Object.entries(others).map(
        ([title, some]) => some.length > 0 && /* @__PURE__ */ a4("details", { children: [
          /* @__PURE__ */ a4("summary", { class: "group", children: title }),
          /* @__PURE__ */ a4(Boards, { of: some })
        ] }, title)
      )
    ] }),
    /* @__PURE__ */ a4(Account, {})
  ] });
}

// src/shell/Screen.tsx
function Header({ title, children }) {
  const count = attention.data.value?.length ?? 0;
  y2(() => {
    document.title = `${count ? `(${count}) ` : ""}${title} \xB7 aboard`;
  }, [count, title]);
  const drawer = /* @__PURE__ */ a4(Dialog, { class: "drawer", children: /* @__PURE__ */ a4(Sidebar, {}) });
  return /* @__PURE__ */ a4("header", { class: "header", children: [
    /* @__PURE__ */ a4("button", { type: "button", class: "button quiet icon narrow-only", "aria-label": "Navigation", onClick: () => dialog.value = drawer, children: [
      /* @__PURE__ */ a4(Menu, {}),
      count > 0 && /* @__PURE__ */ a4("span", { class: "dot" })
    ] }),
    /* @__PURE__ */ a4("h1", { class: "clipped", tabIndex: -1, children: title }),
    children
  ] });
}
function NotFound() {
  return /* @__PURE__ */ a4($, { children: [
    /* @__PURE__ */ a4(Header, { title: "Not found" }),
    /* @__PURE__ */ a4(Empty, { icon: Compass, title: "There is nothing at this address", children: [
      /* @__PURE__ */ a4("p", { children: "It may be mistyped, or on a private board that you are not on." }),
      /* @__PURE__ */ a4("a", { class: "button", href: "#/", children: "Go to the start" })
    ] })
  ] });
}

// src/devices/Dispatch.tsx
var TONES = { running: "accent", claimed: "accent", waiting: "warn", uncertain: "warn", replied: "good", failed: "bad", refused: "bad" };
var RECEIPTS = [["accepted", "Accepted"], ["created", "In a session"], ["replied", "Replied"], ["opened", "Opened"]];
function isOpen({ state, seated }) {
  return seated || ["accepted", "claimed", "running", "waiting", "uncertain"].includes(state);
}
function State({ dispatch }) {
  const isStale = isOpen(dispatch) && !dispatch.fresh;
  return /* @__PURE__ */ a4("span", { class: `tag state ${isStale ? "warn" : TONES[dispatch.state] ?? ""}`, children: isStale ? `${dispatch.state}, stale` : dispatch.state });
}
function StepButton({ dispatch, step, look = "", children }) {
  return /* @__PURE__ */ a4("button", { type: "button", class: `button ${look}`, onClick: () => void attempt(() => takeDispatchStep(dispatch, step)), children });
}
function visible(text2) {
  return text2.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16) ?? ""}}`);
}
function Trouble({ dispatch }) {
  const { id, device, permission, problem: problem2, state } = dispatch;
  if (permission) {
    const { number, action, remote } = permission;
    return /* @__PURE__ */ a4($, { children: [
      /* @__PURE__ */ a4("pre", { class: "verbatim", children: visible(action) }),
      typeof dispatch.answer === "boolean" && /* @__PURE__ */ a4("p", { class: "muted", children: [
        "Your answer is on its way to ",
        device,
        "."
      ] }),
      typeof dispatch.answer !== "boolean" && remote && /* @__PURE__ */ a4("div", { class: "row", children: [
        /* @__PURE__ */ a4(StepButton, { dispatch, step: { action: "answer", number, allow: true }, look: "primary", children: "Allow once" }),
        /* @__PURE__ */ a4(StepButton, { dispatch, step: { action: "answer", number, allow: false }, children: "Deny" })
      ] }, number),
      !remote && /* @__PURE__ */ a4("p", { class: "muted", children: [
        "Answer it on ",
        device,
        ", with ",
        /* @__PURE__ */ a4("code", { children: [
          "aboard dispatch approve ",
          id
        ] }),
        " or ",
        /* @__PURE__ */ a4("code", { children: "deny" }),
        "."
      ] })
    ] });
  }
  if (!problem2) return null;
  return /* @__PURE__ */ a4($, { children: [
    /* @__PURE__ */ a4("p", { class: "muted typed", children: problem2 }),
    state === "uncertain" && /* @__PURE__ */ a4("div", { class: "row", children: [
      /* @__PURE__ */ a4(StepButton, { dispatch, step: { action: "reconcile" }, children: "Look it up again" }),
      /* @__PURE__ */ a4(StepButton, { dispatch, step: { action: "cancel" }, children: "Give it up" })
    ] })
  ] });
}
function DispatchRows({ of }) {
  return /* @__PURE__ */ a4("ul", { class: "rows", children: of.map((dispatch) => /* @__PURE__ */ a4("li", { children: /* @__PURE__ */ a4("a", { href: href(["devices", dispatch.id]), children: [
    /* @__PURE__ */ a4("span", { class: "muted", children: dispatch.id }),
    /* @__PURE__ */ a4("span", { class: "clipped", children: dispatch.prompt.slice(0, 200) }),
    /* @__PURE__ */ a4(State, { dispatch }),
    /* @__PURE__ */ a4("span", { class: "muted small", children: [
      harnessTitle(dispatch.harness),
      " in ",
      lastPart(dispatch.project),
      " on ",
      dispatch.device,
      " \xB7 ",
      dispatch.state,
      " ",
      /* @__PURE__ */ a4(Age, { at: dispatch.state_at })
    ] })
  ] }) }, dispatch.id)) });
}
function Timeline({ dispatch }) {
  return /* @__PURE__ */ a4("ol", { class: "timeline", children: RECEIPTS.map(([name, title]) => {
    const proof = dispatch.receipts[name];
    return /* @__PURE__ */ a4("li", { children: [
      proof ? /* @__PURE__ */ a4(CircleCheck, { class: "good" }) : /* @__PURE__ */ a4(CircleDashed, { class: "muted" }),
      /* @__PURE__ */ a4("p", { children: [
        /* @__PURE__ */ a4("b", { children: title }),
        " ",
        /* @__PURE__ */ a4("span", { class: "muted small", children: proof && momentOf(proof.at) })
      ] }),
      /* @__PURE__ */ a4("p", { class: "muted", children: proof?.evidence ?? "No evidence" })
    ] }, name);
  }) });
}
function Facts({ dispatch }) {
  const { board, task, session, agent, cost_micros } = dispatch;
  return /* @__PURE__ */ a4("dl", { class: "pairs", children: [
    /* @__PURE__ */ a4("dt", { children: "State" }),
    /* @__PURE__ */ a4("dd", { children: [
      /* @__PURE__ */ a4(State, { dispatch }),
      " ",
      /* @__PURE__ */ a4(Age, { at: dispatch.state_at }),
      dispatch.pending && /* @__PURE__ */ a4("span", { class: "muted", children: [
        dispatch.device,
        " has yet to act on what you asked"
      ] })
    ] }),
    /* @__PURE__ */ a4("dt", { children: "Where" }),
    /* @__PURE__ */ a4("dd", { children: [
      harnessTitle(dispatch.harness),
      " on ",
      dispatch.device,
      " ",
      /* @__PURE__ */ a4("code", { children: dispatch.project })
    ] }),
    /* @__PURE__ */ a4("dt", { children: "For" }),
    /* @__PURE__ */ a4("dd", { children: [
      dispatch.by_rule && "a rule of ",
      dispatch.by,
      agent && `, as ${agent}`,
      typeof cost_micros === "number" && `, at ${dollars(cost_micros)}`,
      task && /* @__PURE__ */ a4("a", { class: "tag", href: taskHref(board, task), children: task }),
      session && /* @__PURE__ */ a4("a", { class: "tag", href: href(["devices", session]), children: session })
    ] })
  ] });
}
function DispatchPage({ id }) {
  const live = useDeviceData(() => answer(api.GET("/v1/dispatches/{dispatch}", { params: { path: { dispatch: id } } })), [id]);
  const dispatch = live.data.value?.dispatch;
  return /* @__PURE__ */ a4($, { children: [
    /* @__PURE__ */ a4(Header, { title: `Dispatch ${id}`, children: [
      /* @__PURE__ */ a4("span", { class: "grow" }),
      dispatch && isOpen(dispatch) && dispatch.state !== "uncertain" && /* @__PURE__ */ a4(StepButton, { dispatch, step: { action: "cancel" }, children: "Stop it" })
    ] }),
    /* @__PURE__ */ a4("div", { class: "scrolls", tabIndex: 0, children: [
      !dispatch && /* @__PURE__ */ a4(Problem, { of: live.problem.value }),
      dispatch && /* @__PURE__ */ a4("div", { class: "stack sheet", children: [
        /* @__PURE__ */ a4(Facts, { dispatch }),
        (dispatch.permission ?? dispatch.problem) && /* @__PURE__ */ a4(Part, { level: 2, title: dispatch.permission ? "It asks to run this" : "What happened", children: /* @__PURE__ */ a4(Trouble, { dispatch }) }),
        /* @__PURE__ */ a4(Part, { level: 2, title: "Receipts", children: /* @__PURE__ */ a4(Timeline, { dispatch }) }),
        /* @__PURE__ */ a4(Part, { level: 2, title: "Prompt", children: /* @__PURE__ */ a4("p", { class: "typed", children: dispatch.prompt }) }),
        dispatch.reply && /* @__PURE__ */ a4(Part, { level: 2, title: "Reply", children: /* @__PURE__ */ a4("div", { class: "panel", children: /* @__PURE__ */ a4(Markdown, { text: dispatch.reply, board: dispatch.board }) }) })
      ] })
    ] })
  ] });
}

// src/parts/TextForm.tsx
function isSendKey(event) {
  return event.key === "Enter" && !event.shiftKey && !event.isComposing && !matchMedia("(pointer: coarse)").matches;
}
function TextForm({ place, label, verb, takesFocus, send }) {
  const [draft, action, field] = [useDraft(place), useAction(), _2(null)];
  const { text: text2, attempt: attempt2 } = draft.value;
  d2(() => {
    if (takesFocus) field.current?.focus();
  }, [takesFocus]);
  const submit = (event) => {
    event.preventDefault();
    if (text2.trim()) action.run(() => send(text2, attempt2).then(() => draft.set()));
  };
  return /* @__PURE__ */ a4("form", { class: "stack", onSubmit: submit, children: [
    /* @__PURE__ */ a4("div", { class: "row", children: [
      /* @__PURE__ */ a4(
        "textarea",
        {
          ref: field,
          class: "field",
          rows: 1,
          "aria-label": label,
          placeholder: label,
          value: text2,
          readOnly: action.isBusy,
          onInput: ({ currentTarget }) => draft.set({ attempt: attempt2, text: currentTarget.value }),
          onKeyDown: (event) => {
            if (isSendKey(event)) submit(event);
          }
        }
      ),
      /* @__PURE__ */ a4("button", { class: "button", disabled: !text2.trim(), children: verb })
    ] }),
    /* @__PURE__ */ a4(Problem, { of: action.problem })
  ] });
}

// src/tasks/Evidence.tsx
var KINDS = { project: FolderGit2, change: GitPullRequest, commit: GitCommitHorizontal, pipeline: Workflow };
function PipelineTag({ link: { observed, outdated } }) {
  const state = observed?.pipeline?.state;
  if (!state) return null;
  const [Icon2, tone] = state === "passed" ? [Check, "good"] : state === "failed" ? [X, "bad"] : state === "running" ? [LoaderCircle, "accent"] : [Minus, ""];
  return /* @__PURE__ */ a4("span", { class: `tag ${outdated ? "warn" : tone}`, title: outdated ? "This pipeline is for an older commit" : void 0, children: [
    /* @__PURE__ */ a4(Icon2, {}),
    " Pipeline ",
    state,
    outdated && ", outdated"
  ] });
}
function Item({ link: link2 }) {
  const { url, observed, reported_at, reported_by, problem: problem2 } = link2;
  const Icon2 = observed ? KINDS[observed.kind] : Link;
  const [address, commit] = [url.replace(/^https?:\/\//, ""), observed?.pipeline?.commit ?? observed?.commit];
  return /* @__PURE__ */ a4("li", { children: [
    /* @__PURE__ */ a4(Icon2, {}),
    /* @__PURE__ */ a4("div", { class: "row wrap", children: [
      /* @__PURE__ */ a4("span", { class: "grow clipped name", children: /* @__PURE__ */ a4(Outward, { url, children: observed?.title ?? address }) }),
      observed?.state && /* @__PURE__ */ a4("span", { class: "tag state", children: observed.state }),
      /* @__PURE__ */ a4(PipelineTag, { link: link2 })
    ] }),
    /* @__PURE__ */ a4("p", { class: "muted small", children: [
      observed?.title && /* @__PURE__ */ a4("span", { class: "address", children: [
        address,
        " \xB7 "
      ] }),
      commit && [/* @__PURE__ */ a4("code", { children: commit.slice(0, 8) }), " \xB7 "],
      reported_at ? [`as ${reported_by ?? ""} saw it `, /* @__PURE__ */ a4(Age, { at: reported_at })] : "Not fetched"
    ] }),
    problem2 && /* @__PURE__ */ a4("p", { class: "warn small", children: problem2 })
  ] });
}
function EvidenceList({ links }) {
  if (links.length === 0) return null;
  return /* @__PURE__ */ a4("ul", { class: "evidence", "aria-label": "Evidence", children: links.map((link2) => /* @__PURE__ */ a4(Item, { link: link2 }, link2.url)) });
}

// src/tasks/Steps.tsx
async function takeStep({ board, ref, seq }, body, attempt2 = `${board}:${ref}:${seq}`) {
  const params = { path: { board, task: ref }, header: once(attempt2, body) };
  await answer(api.POST("/v1/boards/{board}/tasks/{task}/steps", { params, body }));
}
function Verdict({ task }) {
  const [action, isRejecting] = [useAction(), useSignal(false)];
  const accept = () => action.run(() => takeStep(task, { action: "accept" }).then(() => toast.value = { text: `Accepted ${task.ref}` }));
  const reject = (text2, attempt2) => takeStep(task, { action: "reject", text: text2 }, attempt2).then(() => toast.value = { text: `${task.ref} is back with ${task.owner ?? "its owner"}` });
  return /* @__PURE__ */ a4("div", { class: "stack", children: [
    /* @__PURE__ */ a4("div", { class: "row", children: [
      /* @__PURE__ */ a4("button", { type: "button", class: "button primary", onClick: accept, children: [
        /* @__PURE__ */ a4(Check, {}),
        " Accept"
      ] }),
      /* @__PURE__ */ a4("button", { type: "button", class: "button", "aria-expanded": isRejecting.value, onClick: () => isRejecting.value = !isRejecting.value, children: "Reject\u2026" })
    ] }),
    isRejecting.value && /* @__PURE__ */ a4(TextForm, { place: `reject:${task.board}:${task.ref}`, label: "What falls short?", verb: "Send back", takesFocus: true, send: reject }),
    /* @__PURE__ */ a4(Problem, { of: action.problem })
  ] });
}
function Cancelling({ task }) {
  const action = useAction();
  return /* @__PURE__ */ a4(Dialog, { title: `Cancel ${task.ref}?`, children: [
    /* @__PURE__ */ a4("p", { class: "muted", children: "This cannot be undone. Its owner is told to stop, and tasks that need it stay blocked." }),
    /* @__PURE__ */ a4(Problem, { of: action.problem }),
    /* @__PURE__ */ a4("div", { class: "actions", children: [
      /* @__PURE__ */ a4("button", { type: "button", class: "button", onClick: closeDialog, children: "Keep it" }),
      /* @__PURE__ */ a4("button", { type: "button", class: "button danger", onClick: () => action.run(() => takeStep(task, { action: "cancel" }).then(closeDialog)), children: "Cancel the task" })
    ] })
  ] });
}
function CancelButton({ task }) {
  return /* @__PURE__ */ a4("button", { type: "button", class: "button quiet", onClick: () => dialog.value = /* @__PURE__ */ a4(Cancelling, { task }), children: "Cancel the task\u2026" });
}

// src/tasks/words.ts
var STANDINGS = {
  blocked: { text: "Blocked", Icon: CircleDashed },
  ready: { text: "Ready", Icon: Circle },
  active: { text: "Active", Icon: CirclePlay },
  reported: { text: "To accept", Icon: CircleDot },
  accepted: { text: "Accepted", Icon: CircleCheck },
  cancelled: { text: "Cancelled", Icon: Ban }
};
function standingOf({ state, ready }) {
  return state !== "open" ? state : ready ? "ready" : "blocked";
}
function staleness({ stale, owner, assignees }) {
  if (!stale) return "";
  const [who, span] = [owner ?? assignees.join(" and "), age(stale.since) || "a moment"];
  return stale.reason === "gone" ? `No sign of ${who} for ${span}.` : `Nothing from ${who} on it for ${span}.`;
}

// src/attention/NeedsYou.tsx
var LOOKS = {
  decision: [MessageCircleQuestionMark, "accent"],
  review: [ClipboardCheck, "good"],
  permission: [ShieldExclamationPoint, "warn"],
  brake: [Repeat, "bad"],
  stale: [Hourglass, "warn"],
  grant: [KeyRound, "accent"],
  dispatch: [Laptop, "warn"]
};
function Body({ item }) {
  const { board } = item;
  switch (item.kind) {
    case "decision": {
      const { message } = item;
      const reply = (body, attempt2) => post(board, { body, reply_to: message.seq }, attempt2);
      return /* @__PURE__ */ a4($, { children: [
        /* @__PURE__ */ a4(Markdown, { text: message.body, board }),
        /* @__PURE__ */ a4(Options, { message }),
        /* @__PURE__ */ a4(TextForm, { place: `answer:${board}:${message.seq}`, label: message.options ? "Or answer in your own words" : "Your answer", verb: "Reply", send: reply })
      ] });
    }
    case "review":
      return /* @__PURE__ */ a4($, { children: [
        /* @__PURE__ */ a4("h3", { children: item.task.title }),
        /* @__PURE__ */ a4(Markdown, { text: item.task.report ?? "", board }),
        /* @__PURE__ */ a4(EvidenceList, { links: item.task.evidence }),
        /* @__PURE__ */ a4(Verdict, { task: item.task })
      ] });
    case "stale":
      return /* @__PURE__ */ a4($, { children: [
        /* @__PURE__ */ a4("h3", { children: item.task.title }),
        /* @__PURE__ */ a4("p", { class: "muted", children: staleness(item.task) }),
        /* @__PURE__ */ a4("div", { class: "row", children: /* @__PURE__ */ a4("button", { type: "button", class: "button", onClick: () => void attempt(() => takeStep(item.task, { action: "assign", assignees: [] })), children: "Free it for anybody" }) })
      ] });
    case "permission":
      return /* @__PURE__ */ a4("p", { class: "muted", children: "Answer the prompt in its terminal. Until then its turn stands still." });
    case "brake": {
      const { from, to, until } = item.brake;
      const write = (body, attempt2) => post(board, { body, to: [`@${from}`, `@${to}`] }, attempt2);
      return /* @__PURE__ */ a4($, { children: [
        /* @__PURE__ */ a4("p", { class: "muted", children: [
          "The loop brake holds ",
          from,
          "\u2019s messages until ",
          timeOf(until),
          ". A word from you lifts it."
        ] }),
        /* @__PURE__ */ a4(TextForm, { place: `brake:${board}:${from}:${to}`, label: "Tell them how to go on", verb: "Send", send: write })
      ] });
    }
    case "dispatch":
      return /* @__PURE__ */ a4($, { children: [
        /* @__PURE__ */ a4(Trouble, { dispatch: item.dispatch }),
        !["waiting", "uncertain"].includes(item.dispatch.state) && /* @__PURE__ */ a4("div", { class: "row", children: /* @__PURE__ */ a4("button", { type: "button", class: "button", onClick: () => void attempt(() => takeDispatchStep(item.dispatch, { action: "cancel" })), children: "Dismiss" }) })
      ] });
    case "grant": {
      const { id, agent, scopes, tasks, sessions } = item.grant;
      const params = { path: { board, grant: id } };
      const confirm = () => answer(api.POST("/v1/boards/{board}/grants/{grant}/confirm", { params }));
      const revoke = () => answer(api.DELETE("/v1/boards/{board}/grants/{grant}", { params }));
      return /* @__PURE__ */ a4($, { children: [
        /* @__PURE__ */ a4("p", { class: "muted", children: [
          "The session that is now ",
          agent,
          " would have \u201C",
          scopes.join(", "),
          "\u201D on ",
          [...tasks, ...sessions].join(", ") || "the whole board",
          "."
        ] }),
        /* @__PURE__ */ a4("div", { class: "row", children: [
          /* @__PURE__ */ a4("button", { type: "button", class: "button primary", onClick: () => void attempt(confirm, "Confirmed"), children: "Confirm" }),
          /* @__PURE__ */ a4("button", { type: "button", class: "button", onClick: () => void attempt(revoke, "Revoked"), children: "Revoke" })
        ] })
      ] });
    }
  }
}
function placeOf(item) {
  if (item.kind === "decision") return messageHref(item.board, item.message.seq);
  if (item.kind === "dispatch") return href(["devices", item.dispatch.id]);
  return "task" in item ? taskHref(item.board, item.task.ref) : href(["boards", item.board]);
}
function Need({ item }) {
  const [Icon2, tone] = LOOKS[item.kind];
  return /* @__PURE__ */ a4("li", { class: "need", children: [
    /* @__PURE__ */ a4("span", { class: `need-mark ${tone}`, children: /* @__PURE__ */ a4(Icon2, {}) }),
    /* @__PURE__ */ a4("div", { class: "row wrap", children: [
      /* @__PURE__ */ a4("h2", { class: "grow", children: /* @__PURE__ */ a4("a", { href: placeOf(item), children: headline(item) }) }),
      /* @__PURE__ */ a4("span", { class: "muted small", children: [
        "#",
        item.board,
        " ",
        item.since && ["\xB7 ", /* @__PURE__ */ a4(Age, { at: item.since })]
      ] })
    ] }),
    /* @__PURE__ */ a4("div", { class: "stack", children: /* @__PURE__ */ a4(Body, { item }) })
  ] });
}
function NeedsYou() {
  const items = attention.data.value;
  return /* @__PURE__ */ a4($, { children: [
    /* @__PURE__ */ a4(Header, { title: "Needs you", children: [
      /* @__PURE__ */ a4("p", { class: "grow clipped muted", children: items?.length ? "What has waited longest comes first" : "" }),
      !isNotifying() && /* @__PURE__ */ a4("button", { type: "button", class: "button quiet", onClick: () => void setNotifying(true), children: [
        /* @__PURE__ */ a4(Bell, {}),
        " Notify me"
      ] })
    ] }),
    !items && /* @__PURE__ */ a4(Problem, { of: attention.problem.value }),
    items?.length === 0 && /* @__PURE__ */ a4(Empty, { icon: CheckCheck, title: "Nothing needs you", children: /* @__PURE__ */ a4("p", { children: "Decisions, tasks to accept, permission prompts and loop brakes show up here, from all your boards." }) }),
    items && items.length > 0 && /* @__PURE__ */ a4("div", { class: "scrolls", children: /* @__PURE__ */ a4("ul", { class: "needs", children: items.map((item) => /* @__PURE__ */ a4(Need, { item }, keyOf(item))) }) })
  ] });
}

// src/parts/Select.tsx
function Select({ label, value, options, onPick, title }) {
  return /* @__PURE__ */ a4("span", { class: "select", title, children: [
    /* @__PURE__ */ a4("select", { "aria-label": label, value, onChange: ({ currentTarget }) => onPick(currentTarget.value), children: options.map(([option, text2]) => /* @__PURE__ */ a4("option", { value: option, children: text2 }, option)) }),
    /* @__PURE__ */ a4(ChevronDown, {})
  ] });
}

// src/devices/Reader.tsx
var PAGE = 100;
var VOICES = { user: "Prompt", assistant: "Model", tool_call: "Tool call", tool_result: "Result" };
function Entry2({ entry: { role, subagent, text: text2 }, board }) {
  const label = `${VOICES[role]}${subagent ? ` \xB7 subagent ${subagent}` : ""}`;
  if (role === "tool_call" || role === "tool_result") {
    return /* @__PURE__ */ a4("details", { children: [
      /* @__PURE__ */ a4("summary", { class: "clipped muted small", children: [
        /* @__PURE__ */ a4("b", { children: label }),
        " ",
        /* @__PURE__ */ a4("code", { children: text2.slice(0, 200) })
      ] }),
      /* @__PURE__ */ a4("pre", { class: "verbatim", children: text2 })
    ] });
  }
  return /* @__PURE__ */ a4($, { children: [
    /* @__PURE__ */ a4("b", { class: "muted small", children: label }),
    role === "assistant" ? /* @__PURE__ */ a4(Markdown, { text: text2, board }) : /* @__PURE__ */ a4("p", { class: "typed", children: text2 })
  ] });
}
function Coverage({ of: { coverage, provenance, stored_at, entries } }) {
  return /* @__PURE__ */ a4("div", { class: "stack panel coverage", children: [
    /* @__PURE__ */ a4("p", { class: "row wrap", children: [
      /* @__PURE__ */ a4("span", { class: `tag state ${coverage === "complete" ? "good" : "warn"}`, children: coverage }),
      /* @__PURE__ */ a4("span", { children: [
        entries,
        " entries, captured ",
        stored_at && /* @__PURE__ */ a4(Age, { at: stored_at }),
        ", with ",
        provenance?.masked,
        " masked"
      ] })
    ] }),
    provenance?.gaps.map(({ why }) => /* @__PURE__ */ a4("p", { class: "warn", children: why }, why)),
    /* @__PURE__ */ a4("p", { class: "muted small", children: [
      "From ",
      provenance?.source_bytes.toLocaleString(),
      " bytes of ",
      /* @__PURE__ */ a4("code", { children: provenance?.source }),
      ", SHA-256 ",
      /* @__PURE__ */ a4("code", { children: provenance?.source_digest })
    ] })
  ] });
}
function Reader({ session: { id, board, device } }) {
  const [place, path] = [useSignal({ after: 0 }), { session: id }];
  const live = useDeviceData(() => answer(api.GET("/v1/sessions/{session}/history", { params: { path, query: { ...place.value, limit: PAGE } } })), [place.value]);
  const page = live.data.value;
  if (!page) return /* @__PURE__ */ a4(Problem, { of: live.problem.value });
  const { generation, generations, entries, after } = page;
  const [stored, latest] = [generations.filter(({ state }) => state === "stored"), generations.at(-1)];
  const change = (work) => void attempt(() => work.then(() => place.value = { after: 0 }));
  const erase = () => {
    closeDialog();
    change(answer(api.DELETE("/v1/sessions/{session}/history", { params: { path } })));
  };
  const confirm = /* @__PURE__ */ a4(Dialog, { title: `Delete the history of ${id}?`, children: [
    /* @__PURE__ */ a4("p", { children: "Every generation goes from the server for good. The transcript on its device stays." }),
    /* @__PURE__ */ a4("div", { class: "actions", children: /* @__PURE__ */ a4("button", { type: "button", class: "button danger", onClick: erase, children: "Delete it" }) })
  ] });
  const turn = (by) => void (place.value = { generation: generation?.number, after: after + by });
  return /* @__PURE__ */ a4($, { children: [
    /* @__PURE__ */ a4("div", { class: "row wrap", children: [
      /* @__PURE__ */ a4("button", { type: "button", class: "button", disabled: !device || latest?.state === "pending", onClick: () => change(answer(api.POST("/v1/sessions/{session}/history", { params: { path } }))), children: "Capture it now" }),
      generation && stored.length > 1 && /* @__PURE__ */ a4(Select, { label: "Generation", value: String(generation.number), options: stored.map(({ number }) => [String(number), `Generation ${number}`]), onPick: (number) => place.value = { generation: Number(number), after: 0 } }),
      stored.length > 0 && /* @__PURE__ */ a4("button", { type: "button", class: "button quiet", onClick: () => dialog.value = confirm, children: "Delete\u2026" })
    ] }),
    /* @__PURE__ */ a4("div", { role: "status", children: [
      latest?.state === "pending" && /* @__PURE__ */ a4("p", { class: "muted", children: [
        "Waiting for ",
        device,
        " to send it."
      ] }),
      latest?.state === "refused" && /* @__PURE__ */ a4("p", { class: "problem", children: latest.problem }),
      !latest && /* @__PURE__ */ a4("p", { class: "muted", children: "Nothing of its conversation is on the server." })
    ] }),
    generation && /* @__PURE__ */ a4(Coverage, { of: generation }),
    /* @__PURE__ */ a4("ol", { class: "stack entries-read", start: after + 1, children: entries.map((entry, index) => /* @__PURE__ */ a4("li", { children: /* @__PURE__ */ a4(Entry2, { entry, board: board ?? "" }) }, after + index)) }),
    generation && generation.entries > PAGE && /* @__PURE__ */ a4("div", { class: "row", children: [
      /* @__PURE__ */ a4("button", { type: "button", class: "button", disabled: after === 0, onClick: () => turn(-PAGE), children: "Earlier" }),
      /* @__PURE__ */ a4("button", { type: "button", class: "button", disabled: after + PAGE >= generation.entries, onClick: () => turn(PAGE), children: "Later" }),
      /* @__PURE__ */ a4("span", { class: "muted small", children: [
        after + 1,
        " to ",
        after + entries.length,
        " of ",
        generation.entries
      ] })
    ] })
  ] });
}

// src/devices/Sessions.tsx
var TONES2 = { working: "accent", idle: "good", waiting: "warn", closed: "", unknown: "" };
var SOURCES = {
  registry: "Claude Code\u2019s registry",
  app_server: "Codex\u2019s app-server",
  hooks: "its hooks",
  runner: "its runner"
};
function SessionState({ session: { state, gone, fresh, device } }) {
  if (gone) return /* @__PURE__ */ a4("span", { class: "tag", children: "Gone" });
  return device && !fresh ? /* @__PURE__ */ a4("span", { class: "tag warn", children: "Stale" }) : /* @__PURE__ */ a4("span", { class: `tag state ${TONES2[state]}`, children: state });
}
function StateBasis({ session: { state, state_source, state_at, fresh, last_report_at } }) {
  if (!last_report_at) return /* @__PURE__ */ a4("span", { children: "Added by hand" });
  if (!fresh) {
    return /* @__PURE__ */ a4("span", { children: [
      "Was ",
      state,
      " at the last report, ",
      /* @__PURE__ */ a4(Age, { at: last_report_at })
    ] });
  }
  return state_source ? /* @__PURE__ */ a4("span", { children: [
    "From ",
    SOURCES[state_source],
    ", ",
    /* @__PURE__ */ a4(Age, { at: state_at })
  ] }) : /* @__PURE__ */ a4("span", { children: "Its harness does not say" });
}
function SessionRows({ of }) {
  return /* @__PURE__ */ a4("ul", { class: "rows", children: of.map((session) => /* @__PURE__ */ a4("li", { children: /* @__PURE__ */ a4("a", { href: href(["devices", session.id]), children: [
    /* @__PURE__ */ a4("span", { class: "muted", children: session.id }),
    /* @__PURE__ */ a4("span", { class: "clipped", children: [
      /* @__PURE__ */ a4("b", { children: session.agent ?? harnessTitle(session.harness) }),
      " on ",
      session.person === handle() ? "" : `${session.person}\u2019s `,
      session.device ?? (session.host || "no device"),
      /* @__PURE__ */ a4("span", { class: "muted", children: [session.branch, ...session.tasks.map(({ ref }) => ref)].map((fact) => fact && ` \xB7 ${fact}`) })
    ] }),
    /* @__PURE__ */ a4(SessionState, { session }),
    /* @__PURE__ */ a4("span", { class: "muted small", children: [
      "Active ",
      /* @__PURE__ */ a4(Age, { at: session.active_at }),
      " \xB7 ",
      /* @__PURE__ */ a4(StateBasis, { session })
    ] })
  ] }) }, session.id)) });
}

// src/devices/SessionPage.tsx
function SessionPage({ id }) {
  const live = useDeviceData(() => loadSession(id), [id]);
  const session = live.data.value;
  return /* @__PURE__ */ a4($, { children: [
    /* @__PURE__ */ a4(Header, { title: `Session ${id}` }),
    /* @__PURE__ */ a4("div", { class: "scrolls", children: [
      !session && /* @__PURE__ */ a4(Problem, { of: live.problem.value }),
      session && /* @__PURE__ */ a4("div", { class: "stack sheet", children: [
        /* @__PURE__ */ a4("dl", { class: "pairs", children: [
          /* @__PURE__ */ a4("dt", { children: "State" }),
          /* @__PURE__ */ a4("dd", { children: [
            /* @__PURE__ */ a4(SessionState, { session }),
            " ",
            /* @__PURE__ */ a4(StateBasis, { session })
          ] }),
          /* @__PURE__ */ a4("dt", { children: "Active" }),
          /* @__PURE__ */ a4("dd", { children: /* @__PURE__ */ a4(Age, { at: session.active_at }) }),
          /* @__PURE__ */ a4("dt", { children: "Where" }),
          /* @__PURE__ */ a4("dd", { children: [
            harnessTitle(session.harness),
            " on ",
            session.person,
            "\u2019s ",
            session.device ?? session.host,
            " ",
            session.folder && /* @__PURE__ */ a4("code", { children: session.folder })
          ] }),
          /* @__PURE__ */ a4("dt", { children: "Its own id" }),
          /* @__PURE__ */ a4("dd", { children: /* @__PURE__ */ a4("code", { children: session.native_id }) }),
          session.tasks.length > 0 && /* @__PURE__ */ a4("dt", { children: "Tasks" }),
          session.tasks.length > 0 && /* @__PURE__ */ a4("dd", { children: session.tasks.map(({ board, ref }) => /* @__PURE__ */ a4("a", { class: "tag", href: taskHref(board, ref), children: [
            "#",
            board,
            " ",
            ref
          ] }, board + ref)) })
        ] }),
        session.person === handle() && /* @__PURE__ */ a4(Part, { level: 2, title: "History", children: /* @__PURE__ */ a4(Reader, { session }) })
      ] })
    ] })
  ] });
}

// src/devices/Devices.tsx
var PAGE2 = 100;
var MOST = 1e3;
function DeviceCard({ device: { name, fresh, last_report_at, offer, allowance, spent, rules } }) {
  return /* @__PURE__ */ a4("li", { class: "card", children: [
    /* @__PURE__ */ a4("div", { class: "row", children: [
      /* @__PURE__ */ a4(Laptop, { class: "muted" }),
      /* @__PURE__ */ a4("b", { class: "grow clipped", children: name }),
      /* @__PURE__ */ a4("span", { class: `tag ${fresh ? "good" : "warn"}`, children: fresh ? "Reporting" : "Stale" })
    ] }),
    /* @__PURE__ */ a4("p", { class: "muted small", children: [
      last_report_at ? ["Last report ", /* @__PURE__ */ a4(Age, { at: last_report_at })] : "It has never reported",
      " \xB7 history ",
      offer.history ? "on" : "off"
    ] }),
    /* @__PURE__ */ a4("ul", { class: "small permits", children: [
      offer.projects.map(({ harness, project }) => /* @__PURE__ */ a4("li", { title: project, children: [
        "Starts ",
        harnessTitle(harness),
        " in ",
        lastPart(project)
      ] }, harness + project)),
      offer.projects.length === 0 && /* @__PURE__ */ a4("li", { children: "Starts nothing" }),
      rules.map(({ board }) => /* @__PURE__ */ a4("li", { children: [
        "Takes approved tasks of #",
        board
      ] }, board))
    ] }),
    /* @__PURE__ */ a4("p", { class: "muted small", children: [
      "Agents and rules: ",
      spent.starts,
      " of ",
      allowance.starts,
      " starts",
      allowance.cost_micros ? `, ${dollars(spent.cost_micros)} of ${dollars(allowance.cost_micros)}` : "",
      " in 24 hours"
    ] })
  ] });
}
function Overview() {
  const [devices, limit] = [useDevices(), useSignal(PAGE2)];
  const sessions = useDeviceData(() => answer(api.GET("/v1/sessions", { params: { query: { limit: limit.value } } })), [limit.value]).data.value;
  const dispatches = useDeviceData(() => answer(api.GET("/v1/dispatches", { params: { query: { limit: 10 } } })), []).data.value?.dispatches ?? [];
  const [all, listed] = [devices.data.value, sessions?.sessions ?? []];
  if (!all) return /* @__PURE__ */ a4(Problem, { of: devices.problem.value });
  if (all.length + listed.length + dispatches.length === 0) {
    return /* @__PURE__ */ a4(Empty, { icon: Laptop, title: "No device is enrolled", children: [
      /* @__PURE__ */ a4("p", { children: "Run this on a machine, to see its Claude Code, Codex and omp sessions here. Nothing is read before you do." }),
      /* @__PURE__ */ a4(Copyable, { text: "aboard device enroll --root ~/code", what: "command" })
    ] });
  }
  return /* @__PURE__ */ a4("div", { class: "scrolls", children: /* @__PURE__ */ a4("div", { class: "stack sheet", children: [
    /* @__PURE__ */ a4("ul", { class: "devices", children: all.map((device) => /* @__PURE__ */ a4(DeviceCard, { device }, device.name)) }),
    dispatches.length > 0 && /* @__PURE__ */ a4(Part, { level: 2, title: "Latest dispatches", children: /* @__PURE__ */ a4(DispatchRows, { of: dispatches }) }),
    [...new Set(listed.map(({ project }) => project))].map((project) => /* @__PURE__ */ a4(Part, { level: 2, title: project, children: /* @__PURE__ */ a4(SessionRows, { of: listed.filter((session) => session.project === project) }) }, project)),
    sessions?.more && limit.value < MOST && /* @__PURE__ */ a4("button", { type: "button", class: "button", onClick: () => limit.value = Math.min(limit.value * 3, MOST), children: "Older sessions" })
  ] }) });
}
function Devices({ path: [id] }) {
  if (id?.startsWith("S-")) return /* @__PURE__ */ a4(SessionPage, { id }, id);
  if (id?.startsWith("D-")) return /* @__PURE__ */ a4(DispatchPage, { id }, id);
  if (id) return /* @__PURE__ */ a4(NotFound, {});
  return /* @__PURE__ */ a4($, { children: [
    /* @__PURE__ */ a4(Header, { title: "Devices", children: /* @__PURE__ */ a4("p", { class: "grow clipped muted", children: "Sessions by project, the most recently active first" }) }),
    /* @__PURE__ */ a4(Overview, {})
  ] });
}

// src/members/Invite.tsx
var GOOD_FOR_MS = 36e5;
async function joinLine(board, role) {
  const { invites } = await answer(api.GET("/v1/invites"));
  const open = invites.find((it2) => it2.board === board && it2.role === role && Date.parse(it2.expires_at) > Date.now() + GOOD_FOR_MS);
  return (open ?? (await answer(api.POST("/v1/boards/{board}/invites", { params: { path: { board } }, body: { role } }))).join).line;
}
function JoinLine({ board }) {
  const [line, action, role] = [useSignal(), useAction(), useSignal(board.roles.at(-1)?.name ?? "")];
  const make = (picked) => action.run(async () => {
    line.value = await joinLine(board.name, picked);
    role.value = picked;
  });
  y2(() => {
    if (board.joined) make(role.value);
  }, []);
  return /* @__PURE__ */ a4("div", { class: "stack", children: [
    line.value && /* @__PURE__ */ a4(Copyable, { text: line.value, what: "join line" }),
    !line.value && !board.joined && /* @__PURE__ */ a4("button", { type: "button", class: "button", onClick: () => make(role.value), children: "Join this board, and make a join line" }),
    board.roles.length > 1 && /* @__PURE__ */ a4(Select, { label: "Role", value: role.value, options: board.roles.map(({ name }) => [name, `As ${name}`]), onPick: make }),
    /* @__PURE__ */ a4(Problem, { of: action.problem })
  ] });
}
function Colleague({ board }) {
  const [link2, action] = [useSignal(), useAction()];
  const make = () => action.run(async () => link2.value = (await answer(api.POST("/v1/links", { body: { board: board.name } }))).link);
  return /* @__PURE__ */ a4("section", { class: "stack invite-part", children: [
    /* @__PURE__ */ a4("h3", { children: "A colleague" }),
    /* @__PURE__ */ a4("p", { class: "muted", children: "An invite works once, for seven days. Send it in private; they run it in a terminal." }),
    link2.value ? /* @__PURE__ */ a4(Copyable, { text: `aboard connect '${link2.value}' --handle NAME`, what: "invite" }) : /* @__PURE__ */ a4("div", { class: "row", children: /* @__PURE__ */ a4("button", { type: "button", class: "button", onClick: make, children: "Make an invite" }) }),
    /* @__PURE__ */ a4(Problem, { of: action.problem })
  ] });
}
function Invite({ board }) {
  return /* @__PURE__ */ a4(Dialog, { title: `Invite to ${board.name}`, children: [
    /* @__PURE__ */ a4("section", { class: "stack invite-part", children: [
      /* @__PURE__ */ a4("h3", { children: "An agent of yours" }),
      /* @__PURE__ */ a4("p", { class: "muted", children: "Paste this line into a session of Claude Code, Codex, omp or OpenCode. It admits only your own sessions." }),
      /* @__PURE__ */ a4(JoinLine, { board })
    ] }),
    me.data.value?.role === "admin" && me.data.value.team && /* @__PURE__ */ a4(Colleague, { board })
  ] });
}
function FirstAgent({ board }) {
  return /* @__PURE__ */ a4(Empty, { icon: Bot, title: "Bring your first agent", children: [
    /* @__PURE__ */ a4("p", { children: [
      "Run ",
      /* @__PURE__ */ a4("code", { children: "aboard init" }),
      " once. Then paste this line into a new session of Claude Code, Codex, omp or OpenCode."
    ] }),
    /* @__PURE__ */ a4(JoinLine, { board })
  ] });
}

// src/tasks/lists.ts
function changesTasks(board, { event, data }) {
  return event === "event" && data.board === board && /^(task|board|agent)/.test(data.kind);
}
function useTasks(board, query) {
  const load = () => answer(api.GET("/v1/boards/{board}/tasks", { params: { path: { board }, query } }));
  return useLive(() => new Live(load, (update) => changesTasks(board, update)), [board, JSON.stringify(query)]);
}

// src/members/Members.tsx
var PRESENCES = {
  working: "Working",
  idle: "Idle",
  waiting: "Needs permission",
  limited: "Model failing",
  no_session: "No session"
};
var MODES = {
  focused: "Wakes when addressed",
  all: "Wakes for everything",
  humans: "Wakes for people only",
  off: "Never wakes"
};
function AgentCard({ place: { board, members }, agent, tasks }) {
  const { name, harness, role, owner, presence, presence_at, mode } = agent;
  const setMode = (picked) => {
    const request = api.PATCH("/v1/boards/{board}/agents/{name}", { params: { path: { board: board.name, name } }, body: { mode: picked } });
    void attempt(() => answer(request).finally(members.refresh));
  };
  const facts = [harness && harnessTitle(harness), board.roles.length > 1 && role, owner === handle() ? "yours" : `${owner}\u2019s`];
  return /* @__PURE__ */ a4("li", { class: "member", "data-presence": presence, children: [
    /* @__PURE__ */ a4(Avatar, { name, children: /* @__PURE__ */ a4("span", { class: "light" }) }),
    /* @__PURE__ */ a4("div", { class: "row", children: [
      /* @__PURE__ */ a4("b", { class: "grow clipped", children: name }),
      /* @__PURE__ */ a4("span", { class: "presence small", title: `Since ${momentOf(presence_at)}`, children: [
        PRESENCES[presence],
        " \xB7 ",
        age(presence_at) || "now"
      ] })
    ] }),
    /* @__PURE__ */ a4("p", { class: "muted small clipped", children: facts.filter(Boolean).join(" \xB7 ") }),
    tasks.slice(0, 3).map((task) => /* @__PURE__ */ a4("a", { class: "held small clipped", href: taskHref(board.name, task.ref), children: [
      /* @__PURE__ */ a4("span", { class: "muted", children: task.ref }),
      " ",
      task.title
    ] }, task.ref)),
    owner === handle() && !board.archived ? /* @__PURE__ */ a4(Select, { label: `When ${name} wakes`, value: mode, options: Object.entries(MODES), onPick: setMode }) : /* @__PURE__ */ a4("p", { class: "muted small", children: MODES[mode] })
  ] });
}
function Roster({ place }) {
  const { board, members } = place;
  const active = useTasks(board.name, { state: "active", limit: 200 }).data.value?.tasks ?? [];
  const { agents = [], people = [] } = members.data.value ?? {};
  return /* @__PURE__ */ a4("div", { class: "roster", children: [
    /* @__PURE__ */ a4("h2", { children: [
      "Agents ",
      agents.length
    ] }),
    /* @__PURE__ */ a4("ul", { class: "members", children: agents.map((agent) => /* @__PURE__ */ a4(AgentCard, { place, agent, tasks: active.filter(({ owner }) => owner === agent.name) }, agent.id)) }),
    /* @__PURE__ */ a4("h2", { children: [
      "People ",
      people.length
    ] }),
    /* @__PURE__ */ a4("ul", { class: "members", children: people.map((name) => /* @__PURE__ */ a4("li", { class: "row person-row", children: [
      /* @__PURE__ */ a4(Avatar, { name, isPerson: true, size: 24 }),
      /* @__PURE__ */ a4("span", { class: "grow clipped", children: name }),
      /* @__PURE__ */ a4("span", { class: "muted small", children: [name === handle() && "you", board.owners.includes(name) && "owner"].filter(Boolean).join(" \xB7 ") })
    ] }, name)) }),
    board.charter.trim() && [/* @__PURE__ */ a4("h2", { children: "Charter" }), /* @__PURE__ */ a4(Markdown, { text: board.charter, board: board.name })]
  ] });
}
function Members({ place }) {
  return /* @__PURE__ */ a4("div", { class: "scrolls whole-roster", role: "region", "aria-label": "Who is here", tabIndex: 0, children: [
    place.members.data.value?.agents.length === 0 && !place.board.archived && /* @__PURE__ */ a4(FirstAgent, { board: place.board }),
    /* @__PURE__ */ a4(Roster, { place })
  ] });
}

// src/conversation/Composer.tsx
var OFFERED = 6;
function Composer({ place: { board, members }, replyTo, task, onSent }) {
  const [draft, action, listId] = [useDraft(`${board.name}:${replyTo ?? ""}`), useAction(), j2()];
  const field = _2(null);
  const [caret, picked] = [useSignal(-1), useSignal(0)];
  const { text: text2, attempt: attempt2, urgent, expectsReply } = draft.value;
  const { agents = [], people = [] } = members.data.value ?? {};
  const names = [...agents.map(({ name }) => name), ...people.filter((name) => name !== handle())];
  d2(() => {
    if (replyTo) field.current?.focus();
  }, [replyTo]);
  const leading = /^\s*@([\w-]+)/.exec(text2)?.[1]?.toLowerCase();
  const to = draft.value.to ?? (leading && names.includes(leading) ? `@${leading}` : "all");
  const targets = /* @__PURE__ */ new Set(["all", ...names.map((name) => `@${name}`), ...board.roles.length > 1 ? agents.map(({ role }) => `role:${role}`) : [], to]);
  const typed = caret.value < 0 ? void 0 : /(?:^|[\s(])@([\w-]*)$/.exec(text2.slice(0, caret.value))?.[1]?.toLowerCase();
  const matches = typed === void 0 ? [] : names.filter((name) => name.startsWith(typed)).slice(0, OFFERED);
  const complete = (name) => {
    field.current?.setRangeText(`${name} `, caret.value - (typed?.length ?? 0), caret.value, "end");
    draft.set({ ...draft.value, text: field.current?.value ?? text2 });
    caret.value = -1;
  };
  const submit = (event) => {
    event.preventDefault();
    if (!text2.trim()) return;
    const body = { body: text2, to: replyTo ? void 0 : [to], reply_to: replyTo, task, urgent, expects_reply: expectsReply };
    action.run(async () => {
      await post(board.name, body, attempt2);
      draft.set();
      onSent();
    });
  };
  const onKeyDown = (event) => {
    const [match, step] = [matches[picked.value], { ArrowDown: 1, ArrowUp: -1 }[event.key]];
    if (match && step) picked.value = (picked.value + step + matches.length) % matches.length;
    else if (match && (event.key === "Tab" || isSendKey(event))) complete(match);
    else if (match && event.key === "Escape") caret.value = -1;
    else if (isSendKey(event)) submit(event);
    else if (step === -1 && !text2) field.current?.closest(".pane")?.querySelector("[data-seq]:last-of-type")?.focus();
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
  const label = replyTo ? `Reply to #${replyTo}` : `Message ${board.name}${task ? ` about ${task}` : ""}`;
  return /* @__PURE__ */ a4("form", { class: "composer", onSubmit: submit, children: [
    /* @__PURE__ */ a4(Problem, { of: action.problem }),
    /* @__PURE__ */ a4("div", { class: "box", children: [
      matches.length > 0 && /* @__PURE__ */ a4("ul", { id: listId, class: "menu suggestions", role: "listbox", "aria-label": "Members", children: matches.map((name, index) => /* @__PURE__ */ a4(
        "li",
        {
          id: `${listId}-${index}`,
          class: "menu-item",
          role: "option",
          "aria-selected": index === picked.value,
          onPointerDown: (event) => {
            event.preventDefault();
            complete(name);
          },
          children: [
            /* @__PURE__ */ a4(Avatar, { name, isPerson: people.includes(name), size: 20 }),
            " ",
            name
          ]
        },
        name
      )) }),
      /* @__PURE__ */ a4(
        "textarea",
        {
          ref: field,
          rows: 1,
          "aria-label": label,
          placeholder: label,
          "aria-autocomplete": "list",
          "aria-controls": matches.length > 0 ? listId : void 0,
          "aria-activedescendant": matches.length > 0 ? `${listId}-${picked.value}` : void 0,
          value: text2,
          readOnly: action.isBusy,
          onKeyDown,
          onBlur: () => caret.value = -1,
          onClick: () => caret.value = -1,
          onInput: ({ currentTarget }) => {
            draft.set({ ...draft.value, text: currentTarget.value });
            [caret.value, picked.value] = [currentTarget.selectionStart, 0];
          }
        }
      ),
      /* @__PURE__ */ a4("div", { class: "row", children: [
        !replyTo && /* @__PURE__ */ a4(
          Select,
          {
            label: "Whom it is for",
            value: to,
            options: [...targets].map((target) => [target, `To ${target === "all" ? "everybody" : target}`]),
            onPick: (whom) => draft.set({ ...draft.value, to: whom })
          }
        ),
        /* @__PURE__ */ a4("button", { type: "button", class: "button quiet", "aria-label": "Reply wanted", "aria-pressed": !!expectsReply, onClick: () => draft.set({ ...draft.value, expectsReply: !expectsReply }), children: [
          /* @__PURE__ */ a4(MessageCircleQuestionMark, {}),
          " ",
          /* @__PURE__ */ a4("span", { class: "wide-only", children: "Reply wanted" })
        ] }),
        /* @__PURE__ */ a4("button", { type: "button", class: "button quiet", "aria-label": "Urgent", "aria-pressed": !!urgent, onClick: () => draft.set({ ...draft.value, urgent: !urgent }), children: [
          /* @__PURE__ */ a4(Zap, {}),
          " ",
          /* @__PURE__ */ a4("span", { class: "wide-only", children: "Urgent" })
        ] }),
        /* @__PURE__ */ a4("span", { class: "grow" }),
        /* @__PURE__ */ a4("button", { class: "button primary icon", "aria-label": "Send", disabled: !text2.trim(), children: /* @__PURE__ */ a4(SendHorizontal, {}) })
      ] })
    ] })
  ] });
}

// src/conversation/feed.ts
var PAGE3 = 50;
var MOST2 = 200;
var Feed = class {
  constructor(board, filter, target) {
    this.board = board;
    this.filter = filter;
    this.target = target;
    this.isFollowing = target === void 0;
  }
  board;
  filter;
  target;
  stretch = y3();
  problem = y3();
  /** The reader is at the newest message, so the oldest may make room. */
  isFollowing;
  queue = Promise.resolve();
  isStarted = false;
  /** Messages whose reactions, replies or text have changed. */
  changed = /* @__PURE__ */ new Set();
  isAllInDoubt = false;
  /** Gives the function that stops it. */
  start() {
    this.isStarted = true;
    this.catchUp();
    const stop = listen((update) => this.hear(update));
    return () => {
      this.isStarted = false;
      stop();
    };
  }
  older() {
    return this.inTurn(async () => {
      const { messages = [], hasOlder, hasNewer = false } = this.stretch.peek() ?? {};
      if (!hasOlder) return;
      const page = await this.fetch({ before: messages[0]?.seq });
      const all = [...page, ...messages];
      this.stretch.value = { messages: all.slice(0, MOST2), hasOlder: page.length === PAGE3, hasNewer: hasNewer || all.length > MOST2 };
    });
  }
  newer() {
    return this.inTurn(() => this.extend());
  }
  newest() {
    this.target = void 0;
    this.isFollowing = true;
    return this.inTurn(() => this.open());
  }
  hear(update) {
    if (update.event === "hello") this.isAllInDoubt = true;
    else if (boardOf(update) !== this.board) return;
    else if (update.event === "message") this.noteAncestors(update.data);
    else if (update.event === "event" && /^re(action|traction)$/.test(update.data.kind)) {
      this.changed.add(update.data.payload.message);
    } else return;
    this.catchUp();
  }
  noteAncestors({ reply_to }) {
    const parent = this.stretch.peek()?.messages.find(({ seq }) => seq === reply_to);
    if (!parent) return;
    this.changed.add(parent.seq);
    this.noteAncestors(parent);
  }
  catchUp = coalesced(
    () => this.inTurn(async () => {
      const known = this.stretch.peek();
      if (!known) return this.open();
      await this.renew(known);
      const mayGrow = () => this.isFollowing || (this.stretch.peek()?.messages.length ?? 0) + PAGE3 <= MOST2;
      if (known.hasNewer) return;
      if (!mayGrow()) this.stretch.value = { ...this.stretch.peek() ?? known, hasNewer: true };
      else await this.extend();
      if (this.stretch.peek()?.hasNewer && this.isFollowing) await this.open();
    })
  );
  async open() {
    const around = this.target;
    this.target = this.isFollowing ? void 0 : around;
    const messages = await this.fetch({ around: this.target });
    const before = messages.filter(({ seq }) => seq < (this.target ?? Infinity)).length;
    const isFull = messages.length === PAGE3;
    this.stretch.value = this.target ? { messages, hasOlder: before === PAGE3 / 2, hasNewer: isFull } : { messages, hasOlder: isFull, hasNewer: false };
  }
  async extend() {
    const { messages = [], hasOlder = false } = this.stretch.peek() ?? {};
    const page = await this.fetch({ after: messages.at(-1)?.seq ?? 0 });
    const all = [...messages, ...page];
    this.stretch.value = { messages: all.slice(-MOST2), hasOlder: hasOlder || all.length > MOST2, hasNewer: page.length === PAGE3 };
  }
  async renew(known) {
    const [changed, isAll] = [this.changed, this.isAllInDoubt];
    [this.changed, this.isAllInDoubt] = [/* @__PURE__ */ new Set(), false];
    const doubted = known.messages.filter(({ seq }) => isAll || this.filter.threads || changed.has(seq));
    const [first, last] = [doubted[0]?.seq, doubted.at(-1)?.seq];
    if (first === void 0 || last === void 0) return;
    const fresh = await this.fetch({ after: first - 1, before: last + 1, limit: 2 * MOST2 }).catch((cause) => {
      this.isAllInDoubt = true;
      throw cause;
    });
    const kept2 = known.messages.filter(({ seq }) => seq < first || seq > last);
    this.stretch.value = { ...known, messages: [...kept2, ...fresh].sort((a5, b3) => a5.seq - b3.seq) };
  }
  async fetch(range) {
    const params = { path: { board: this.board }, query: { limit: PAGE3, ...this.filter, ...range } };
    return (await answer(api.GET("/v1/boards/{board}/messages", { params }))).messages;
  }
  inTurn(work) {
    const turn = this.queue.then(async () => {
      try {
        if (this.isStarted) await work();
        this.problem.value = void 0;
      } catch (cause) {
        this.problem.value = Refusal.from(cause);
        if (isPassing(this.problem.value)) retryLater(this.catchUp);
      }
    });
    this.queue = turn;
    return turn;
  }
};

// src/conversation/Receipts.tsx
var REASONS = {
  busy: "gets it by the end of the turn",
  quiet: "gets it with the next turn",
  no_session: "no session is open",
  mode: "its delivery mode holds it",
  paused: "the board is paused",
  permission: "at a permission prompt",
  limited: "its model calls are failing",
  braked: "held by the loop brake",
  removed: "left the board, and never got it"
};
var NAMED = 4;
function standing({ state, reason, kind, held_until }) {
  if (state !== "waiting") return { handed: "handed over, not yet read", received: "received", answered: "answered" }[state];
  if (kind === "person") return "sees it when they look";
  return reason ? REASONS[reason] + (held_until ? ` until ${timeOf(held_until)}` : "") : "being woken";
}
function Group({ text: text2, receipts }) {
  const { state, reason, kind } = receipts[0] ?? {};
  const Icon2 = state === "waiting" ? Clock : state === "handed" ? Check : CheckCheck;
  const isHeld = kind === "agent" && reason && reason !== "busy" && reason !== "quiet";
  const names = receipts.map(({ name }) => name);
  return /* @__PURE__ */ a4("span", { class: isHeld ? "receipt warn" : "receipt", title: names.join(", "), children: [
    /* @__PURE__ */ a4(Icon2, {}),
    /* @__PURE__ */ a4("span", { children: [
      names.slice(0, NAMED).join(", "),
      names.length > NAMED && ` and ${names.length - NAMED} more`,
      ": ",
      text2
    ] })
  ] });
}
function Receipts({ message: { board, seq, expects_reply } }) {
  const element = _2(null);
  const live = A2(() => {
    const isSettled = ({ state }) => state === "answered" || state === "received" && !expects_reply;
    return new Live(
      async () => (await answer(api.GET("/v1/boards/{board}/messages/{seq}/receipts", { params: { path: { board, seq } } }))).recipients,
      (update, known) => {
        if (update.event === "message" && update.data.board === board) return update.data.reply_to === seq || update.data.from.kind === "person";
        return !known?.every(isSettled) && (update.event === "seat" || boardOf(update) === board);
      }
    );
  }, [board, seq]);
  y2(() => {
    let stop;
    const watcher = new IntersectionObserver((entries) => {
      stop?.();
      stop = entries.at(-1)?.isIntersecting ? live.start() : void 0;
    });
    if (element.current) watcher.observe(element.current);
    return () => {
      watcher.disconnect();
      stop?.();
    };
  }, [live]);
  const others = live.data.value?.filter(({ name }) => name !== handle()) ?? [];
  return /* @__PURE__ */ a4("span", { ref: element, class: live.data.value ? "receipts" : "receipts awaited", children: [...Map.groupBy(others, standing)].map(([text2, receipts]) => /* @__PURE__ */ a4(Group, { text: text2, receipts }, text2)) });
}

// src/conversation/MessageRow.tsx
var EMOJI = ["\u{1F44D}", "\u2705", "\u{1F440}", "\u{1F389}", "\u2764\uFE0F", "\u{1F914}", "\u{1F44E}", "\u{1F680}"];
function toggle(message, emoji) {
  const isMine = message.reactions.some((reaction) => reaction.emoji === emoji && reaction.by.includes(handle()));
  void attempt(() => react(message, emoji, isMine));
}
function Heading({ message, isFound }) {
  const { board, seq, at: at2, from, to, task } = message;
  const isOthers = from.kind === "agent" && from.owner !== handle();
  return /* @__PURE__ */ a4("div", { class: "heading", children: [
    /* @__PURE__ */ a4("b", { children: from.name }),
    isOthers && /* @__PURE__ */ a4("span", { class: "muted", children: [
      from.owner,
      "\u2019s agent"
    ] }),
    !to.includes("all") && /* @__PURE__ */ a4("span", { class: "muted clipped", children: [
      "to ",
      to.map((whom) => whom.replace(/^@/, "")).join(", ")
    ] }),
    /* @__PURE__ */ a4("a", { class: "muted small", href: messageHref(board, seq), title: `#${seq} \xB7 ${momentOf(at2)}`, tabIndex: -1, children: /* @__PURE__ */ a4("time", { dateTime: at2, children: isFound ? momentOf(at2) : timeOf(at2) }) }),
    message.urgent && /* @__PURE__ */ a4("span", { class: "tag bad", children: [
      /* @__PURE__ */ a4(Zap, {}),
      " Urgent"
    ] }),
    message.expects_reply && /* @__PURE__ */ a4("span", { class: message.replies ? "tag" : "tag accent", children: "Reply wanted" }),
    task && /* @__PURE__ */ a4("a", { class: "tag", href: taskHref(board, task), children: task })
  ] });
}
function Tools({ message }) {
  const { board, seq } = message;
  return /* @__PURE__ */ a4("div", { class: "tools", children: [
    /* @__PURE__ */ a4(Menu2, { label: "React", face: /* @__PURE__ */ a4(FaceSlightlySmilingPlus, {}), children: (close) => /* @__PURE__ */ a4("div", { class: "emoji", children: EMOJI.map((emoji) => /* @__PURE__ */ a4(
      "button",
      {
        type: "button",
        onClick: () => {
          toggle(message, emoji);
          close();
        },
        children: emoji
      },
      emoji
    )) }) }),
    /* @__PURE__ */ a4("a", { class: "button quiet icon", href: here({ thread: seq }), "aria-label": "Reply", title: "Reply", children: /* @__PURE__ */ a4(Reply, {}) }),
    /* @__PURE__ */ a4("button", { type: "button", class: "button quiet icon", "aria-label": "Copy the link", title: "Copy the link", onClick: () => copy(`${location.origin}/${messageHref(board, seq)}`, "link"), children: /* @__PURE__ */ a4(Link, {}) })
  ] });
}
function MessageRow(props) {
  const { message, parent, isInThread, isTarget, isFound } = props;
  const { board, seq, from, reply_to, reactions, replies } = message;
  const hasReplies = replies > 0 && !isInThread;
  return /* @__PURE__ */ a4("article", { class: isTarget ? "message target" : "message", "data-seq": seq, tabIndex: -1, "aria-label": `${from.name}, ${timeOf(message.at)}`, children: [
    reply_to && !isInThread && /* @__PURE__ */ a4("a", { class: "quote muted", href: here({ thread: seq }), tabIndex: -1, children: [
      /* @__PURE__ */ a4(CornerUpRight, {}),
      /* @__PURE__ */ a4("span", { class: "clipped", children: parent ? [/* @__PURE__ */ a4("b", { children: [
        parent.from.name,
        " "
      ] }), plain(parent.body)] : `In reply to #${reply_to}` })
    ] }),
    /* @__PURE__ */ a4(Avatar, { name: from.name, isPerson: from.kind === "person" }),
    /* @__PURE__ */ a4("div", { class: "content", children: [
      /* @__PURE__ */ a4(Heading, { ...props }),
      message.retracted ? /* @__PURE__ */ a4("i", { class: "muted", children: "This message was retracted." }) : /* @__PURE__ */ a4(Markdown, { text: message.body, board }),
      /* @__PURE__ */ a4(Options, { message }),
      /* @__PURE__ */ a4("div", { class: "below", children: [
        reactions.map(({ emoji, count, by }) => /* @__PURE__ */ a4("button", { type: "button", class: "reaction", "aria-pressed": by.includes(handle()), title: by.join(", "), onClick: () => toggle(message, emoji), children: [
          emoji,
          " ",
          count
        ] }, emoji)),
        isFound && /* @__PURE__ */ a4("a", { class: "link replies", href: messageHref(board, seq), children: "Show in the conversation" }),
        hasReplies && /* @__PURE__ */ a4("a", { class: "link replies", href: here({ thread: seq }), children: [
          /* @__PURE__ */ a4(MessageSquare, {}),
          " ",
          replies,
          " ",
          replies === 1 ? "reply" : "replies"
        ] }),
        /* @__PURE__ */ a4(Receipts, { message })
      ] })
    ] }),
    /* @__PURE__ */ a4(Tools, { ...props })
  ] });
}

// src/conversation/scrolling.ts
var NEAR_PX = 400;
var AT_END_PX = 24;
function rowOf(list2, seq) {
  return list2.querySelector(`[data-seq="${seq}"]`);
}
function useScrolling(list2, feed, target) {
  const isAtEnd = useSignal(feed.isFollowing);
  const restore = _2(void 0);
  d2(() => {
    const element = list2.current;
    if (!element) return;
    let anchor = target ? { seq: String(target), offset: element.clientHeight / 3 } : void 0;
    let [placedAt, isLoading] = [-1, false];
    const top = (row) => row.getBoundingClientRect().top - element.getBoundingClientRect().top;
    const left = () => element.scrollHeight - element.clientHeight - element.scrollTop;
    const note = () => {
      const row = [...element.querySelectorAll("[data-seq]")].find((it2) => top(it2) + it2.offsetHeight > 0);
      anchor = row?.dataset.seq ? { seq: row.dataset.seq, offset: top(row) } : void 0;
      isAtEnd.value = feed.isFollowing = left() < AT_END_PX && feed.stretch.peek()?.hasNewer === false;
      placedAt = element.scrollTop;
    };
    const loadMore = () => {
      const { hasOlder, hasNewer } = feed.stretch.peek() ?? {};
      if (isLoading || feed.problem.peek() || element.clientHeight === 0) return;
      const more = hasOlder && element.scrollTop < NEAR_PX ? feed.older() : hasNewer && left() < NEAR_PX ? feed.newer() : void 0;
      isLoading = more !== void 0;
      void more?.then(() => isLoading = false);
    };
    restore.current = () => {
      const row = anchor && rowOf(element, anchor.seq);
      if (feed.isFollowing) element.scrollTop = element.scrollHeight;
      else if (anchor && row) element.scrollTop += top(row) - anchor.offset;
      placedAt = element.scrollTop;
      isAtEnd.value = feed.isFollowing ||= left() < 1 && element.scrollTop === 0 && feed.stretch.peek()?.hasNewer === false;
    };
    const onScroll = () => {
      if (element.scrollTop !== placedAt) note();
      loadMore();
    };
    const sizes = new ResizeObserver(() => restore.current?.());
    for (const box of [element, ...element.children]) sizes.observe(box);
    element.addEventListener("scroll", onScroll, { passive: true });
    return () => {
      sizes.disconnect();
      element.removeEventListener("scroll", onScroll);
    };
  }, [feed]);
  d2(() => restore.current?.(), [feed.stretch.value]);
  return isAtEnd;
}

// src/conversation/Timeline.tsx
function moveFocus(event) {
  const rows = [...event.currentTarget.querySelectorAll("[data-seq]")];
  const at2 = rows.indexOf(event.target);
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step || at2 < 0 && event.target !== event.currentTarget) return;
  event.preventDefault();
  (at2 < 0 ? rows.at(-1) : rows[at2 + step])?.focus();
}
function Timeline2({ feed, label, target, readUpTo, isThread, whenEmpty }) {
  const list2 = _2(null);
  const isAtEnd = useScrolling(list2, feed, target);
  const { messages = [], hasOlder, hasNewer } = feed.stretch.value ?? {};
  const [newest, problem2] = [messages.at(-1)?.seq, feed.problem.value];
  y2(() => {
    if (readUpTo !== void 0 && newest && isAtEnd.value && isVisible.value) markRead(feed.board, newest);
  }, [newest, isAtEnd.value, isVisible.value]);
  const isNew = ({ seq, sender }) => readUpTo !== void 0 && seq > readUpTo && sender !== "self";
  const firstNew = messages.find(isNew);
  const isNewAbove = hasOlder && readUpTo !== void 0 && (messages[0]?.seq ?? 0) > readUpTo + 1 && target === void 0;
  return /* @__PURE__ */ a4("div", { class: "timeline", children: [
    /* @__PURE__ */ a4("div", { ref: list2, class: "scrolls", role: "region", "aria-label": label, tabIndex: 0, onKeyDown: moveFocus, children: /* @__PURE__ */ a4("div", { class: isThread ? "messages" : "messages from-the-end", children: [
      problem2 && !isPassing(problem2) && /* @__PURE__ */ a4(Problem, { of: problem2 }),
      feed.stretch.value && messages.length === 0 && whenEmpty,
      hasOlder && /* @__PURE__ */ a4("button", { type: "button", class: "button quiet more", onClick: () => void feed.older(), children: "Earlier messages" }),
      messages.map((message, index) => {
        const [before, day] = [messages[index - 1], dayOf(message.at)];
        const parent = isThread ? void 0 : messages.find(({ seq }) => seq === message.reply_to);
        return /* @__PURE__ */ a4($, { children: [
          !isThread && (before ? dayOf(before.at) !== day : !hasOlder) && /* @__PURE__ */ a4("p", { class: "rule", children: day }),
          message === firstNew && !isNewAbove && /* @__PURE__ */ a4("p", { class: "rule new", children: "New since you looked" }),
          /* @__PURE__ */ a4(MessageRow, { message, parent, isInThread: isThread, isTarget: message.seq === target })
        ] }, message.seq);
      }),
      hasNewer && /* @__PURE__ */ a4("button", { type: "button", class: "button quiet more", onClick: () => void feed.newer(), children: "Later messages" })
    ] }) }),
    isNewAbove && isAtEnd.value && /* @__PURE__ */ a4("a", { class: "button floating above", href: messageHref(feed.board, readUpTo + 1), children: [
      /* @__PURE__ */ a4(ArrowUp, {}),
      " First new since you looked"
    ] }),
    !isAtEnd.value && messages.length > 0 && /* @__PURE__ */ a4("button", { type: "button", class: "button floating", onClick: () => void feed.newest(), children: [
      /* @__PURE__ */ a4(ArrowDown, {}),
      " Newest"
    ] })
  ] });
}

// src/conversation/Filters.tsx
var FOUND = 100;
var VIEWS = [
  [void 0, "All"],
  ["to-me", "To me"],
  ["threads", "Threads"]
];
function filterIn(query) {
  const show = query.get("show");
  const [from, task] = [query.get("from") ?? void 0, query.get("task") ?? void 0];
  return { from, task, to_me: show === "to-me" || void 0, threads: show === "threads" || void 0 };
}
function Filters({ place: { board, members } }) {
  const { query } = route.value;
  const [show, from, task, words] = ["show", "from", "task", "q"].map((name) => query.get(name) ?? void 0);
  const changed = (change) => href(["boards", board.name], { show, from, task, ...change });
  const { agents = [], people = [] } = members.data.value ?? {};
  const senders = /* @__PURE__ */ new Set([...agents.map(({ name }) => name), ...people, ...from ? [from] : []]);
  const search = (event) => {
    event.preventDefault();
    const q4 = event.currentTarget.querySelector("input")?.value.trim();
    go(changed({ q: q4, show: void 0, task: void 0 }));
  };
  return /* @__PURE__ */ a4("div", { class: "toolbar filters", children: [
    /* @__PURE__ */ a4("nav", { class: "segments", "aria-label": "Filter", children: VIEWS.map(([view, text2]) => /* @__PURE__ */ a4("a", { href: changed({ show: view }), "aria-current": view === show && !words, children: text2 }, text2)) }),
    /* @__PURE__ */ a4(
      Select,
      {
        label: "Sender",
        value: from ?? "",
        options: [["", "From anybody"], ...[...senders].map((name) => [name, `From ${name}`])],
        onPick: (name) => go(changed({ from: name, q: words }))
      }
    ),
    task && /* @__PURE__ */ a4("a", { class: "tag accent", href: changed({ task: void 0 }), "aria-label": `About ${task}: remove this filter`, children: [
      "About ",
      task,
      " ",
      /* @__PURE__ */ a4(X, {})
    ] }),
    /* @__PURE__ */ a4("form", { class: "search", role: "search", onSubmit: search, children: [
      /* @__PURE__ */ a4(Search, {}),
      /* @__PURE__ */ a4("input", { type: "search", "aria-label": "Search the messages", placeholder: "Search", defaultValue: words }, words)
    ] })
  ] });
}
function SearchResults({ board, words }) {
  const from = route.value.query.get("from") ?? void 0;
  const params = { path: { board }, query: { q: words, from, limit: FOUND } };
  const found = useLive(
    () => new Live(
      async () => (await answer(api.GET("/v1/boards/{board}/search", { params }))).messages,
      (update) => update.event === "event" && boardOf(update) === board
    ),
    [board, words, from]
  );
  const messages = found.data.value;
  return /* @__PURE__ */ a4("div", { class: "scrolls", role: "region", "aria-label": "Search results", tabIndex: 0, onKeyDown: moveFocus, children: /* @__PURE__ */ a4("div", { class: "messages", children: [
    /* @__PURE__ */ a4(Problem, { of: found.problem.value }),
    messages?.length === 0 && /* @__PURE__ */ a4(Empty, { icon: SearchX, title: "No message holds all of those words" }),
    messages && messages.length > 0 && /* @__PURE__ */ a4("p", { class: "rule", role: "status", children: [
      messages.length === FOUND ? `The newest ${FOUND}` : messages.length,
      " found"
    ] }),
    messages?.map((message) => /* @__PURE__ */ a4(MessageRow, { message, isFound: true }, message.seq))
  ] }) });
}

// src/conversation/Conversation.tsx
function useFeed(board, filter, target) {
  const feed = A2(() => new Feed(board, filter, target), [board, JSON.stringify(filter), target]);
  y2(() => feed.start(), [feed]);
  return feed;
}
function useLastLook(board) {
  const look = A2(() => bookmarkOf(board), [board, isVisible.value]);
  return look.seq > 0 && (look.unread > 0 || !isVisible.value) ? look.seq : Infinity;
}
function Main({ place, target }) {
  const { board, members } = place;
  const filter = filterIn(route.value.query);
  const [feed, lastLook] = [useFeed(board.name, filter, target), useLastLook(board.name)];
  const isFiltered = Object.values(filter).some(Boolean);
  const whenEmpty = isFiltered ? /* @__PURE__ */ a4(Empty, { icon: SearchX, title: "No message fits this filter" }) : members.data.value?.agents.length === 0 && !board.archived ? /* @__PURE__ */ a4(FirstAgent, { board }) : /* @__PURE__ */ a4(Empty, { icon: MessagesSquare, title: "Nothing has been said yet", children: /* @__PURE__ */ a4("p", { children: "What you write here arrives inside your agents\u2019 sessions." }) });
  return /* @__PURE__ */ a4($, { children: [
    /* @__PURE__ */ a4(Timeline2, { feed, label: "Messages", target, readUpTo: isFiltered ? void 0 : lastLook, whenEmpty }),
    !board.archived && /* @__PURE__ */ a4(Composer, { place, task: filter.task, onSent: () => void (feed.isFollowing || feed.newest()) })
  ] });
}
function Thread({ place, seq }) {
  const feed = useFeed(place.board.name, { thread: seq });
  const close = () => {
    go(here({ thread: void 0 }));
    requestAnimationFrame(() => document.querySelector(`.pane.main [data-seq="${seq}"]`)?.focus());
  };
  const onKeyDown = ({ key }) => {
    if (key === "Escape" && !document.querySelector(":popover-open")) close();
  };
  return /* @__PURE__ */ a4("section", { class: "pane thread", "aria-label": "Thread", onKeyDown, children: [
    /* @__PURE__ */ a4("div", { class: "toolbar", children: [
      /* @__PURE__ */ a4("h2", { class: "grow", children: "Thread" }),
      /* @__PURE__ */ a4("button", { type: "button", class: "button quiet icon", "aria-label": "Close the thread", onClick: close, children: /* @__PURE__ */ a4(X, {}) })
    ] }),
    /* @__PURE__ */ a4(Timeline2, { feed, label: "The thread\u2019s messages", isThread: true }),
    !place.board.archived && /* @__PURE__ */ a4(Composer, { place, replyTo: seq, onSent: () => void (feed.isFollowing || feed.newest()) })
  ] });
}
function Conversation({ place, target }) {
  const [words, thread, board] = [route.value.query.get("q"), numberIn(route.value.query.get("thread")), place.board.name];
  y2(
    () => listen(({ event, data }) => {
      if (event === "message" && data.board === board && data.sender !== "self") announcement.value = `${data.from.name}: ${plain(data.body)}`;
    }),
    [board]
  );
  return /* @__PURE__ */ a4("div", { class: "panes", children: [
    /* @__PURE__ */ a4("div", { class: "pane main", children: [
      /* @__PURE__ */ a4(Filters, { place }),
      words ? /* @__PURE__ */ a4(SearchResults, { board, words }) : /* @__PURE__ */ a4(Main, { place, target })
    ] }),
    thread ? /* @__PURE__ */ a4(Thread, { place, seq: thread }) : /* @__PURE__ */ a4("section", { class: "beside scrolls", "aria-label": "Who is here", tabIndex: 0, children: /* @__PURE__ */ a4(Roster, { place }) })
  ] });
}

// src/state/place.ts
function usePlace(board) {
  const members = () => new Live(
    () => answer(api.GET("/v1/boards/{board}/agents", { params: { path: { board: board.name } } })),
    (update, known) => {
      if (boardOf(update) !== board.name) return false;
      if (known?.brakes.length) return true;
      return update.event === "presence" || update.event === "event" && /^(agent|person|brake)/.test(update.data.kind);
    }
  );
  return { board, members: useLive(members, [board.name]) };
}

// src/devices/Work.tsx
function StartWork({ task: { board, ref, state }, devices }) {
  const [action, attempt2] = [useAction(), A2(() => crypto.randomUUID(), [])];
  const places = devices.flatMap(({ name, fresh, offer }) => offer.projects.map(({ harness, project }) => ({ device: name, harness, project, fresh })));
  const handoff = state === "active";
  const submit = (event) => {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const { device, harness, project } = places[Number(form.get("place"))] ?? {};
    const body = { device, harness, project, task: ref, handoff, prompt: form.get("prompt") };
    action.run(async () => {
      const { dispatch } = await answer(api.POST("/v1/boards/{board}/dispatches", { params: { path: { board }, header: once(attempt2, body) }, body }));
      go(href(["devices", dispatch.id]));
    });
  };
  return /* @__PURE__ */ a4(Dialog, { title: handoff ? `Hand ${ref} to a new session` : `Start work on ${ref}`, children: /* @__PURE__ */ a4("form", { class: "stack", onSubmit: submit, children: [
    /* @__PURE__ */ a4("label", { class: "labelled", children: [
      "Where",
      /* @__PURE__ */ a4("select", { class: "field", name: "place", children: places.map(({ device, harness, project, fresh }, index) => /* @__PURE__ */ a4("option", { value: index, children: [
        harnessTitle(harness),
        " in ",
        lastPart(project),
        " on ",
        device,
        fresh ? "" : " (not reporting)"
      ] }, index)) })
    ] }),
    /* @__PURE__ */ a4("label", { class: "labelled", children: [
      handoff ? "Where it stands" : "Prompt",
      /* @__PURE__ */ a4("textarea", { class: "field", name: "prompt", required: true, defaultValue: handoff ? "" : `Work on ${ref}.` })
    ] }),
    /* @__PURE__ */ a4(Problem, { of: action.problem }),
    /* @__PURE__ */ a4("div", { class: "actions", children: /* @__PURE__ */ a4("button", { class: "button primary", children: "Start it" }) })
  ] }) });
}
function StartButton({ task }) {
  const devices = useDevices().data.value?.filter(({ offer }) => offer.projects.length > 0) ?? [];
  if (devices.length === 0 || !(task.ready || task.state === "active")) return null;
  return /* @__PURE__ */ a4("button", { type: "button", class: "button quiet", onClick: () => dialog.value = /* @__PURE__ */ a4(StartWork, { task, devices }), children: [
    /* @__PURE__ */ a4(Play, {}),
    " ",
    task.ready ? "Start on a device" : "Hand to a device"
  ] });
}
function Work({ task: { board, ref, sessions: ids } }) {
  const dispatches = useDeviceData(() => answer(api.GET("/v1/dispatches", { params: { query: { board, task: ref } } })), [board, ref]).data.value?.dispatches ?? [];
  const sessions = useDeviceData(() => Promise.all(ids.map(loadSession)), [ids.join()]).data.value ?? [];
  if (dispatches.length + sessions.length === 0) return null;
  return /* @__PURE__ */ a4(Part, { title: "On devices", children: [
    dispatches.length > 0 && /* @__PURE__ */ a4(DispatchRows, { of: dispatches }),
    sessions.length > 0 && /* @__PURE__ */ a4(SessionRows, { of: sessions })
  ] });
}

// src/tasks/Card.tsx
function StandingMark({ task }) {
  const standing2 = standingOf(task);
  const { Icon: Icon2, text: text2 } = STANDINGS[standing2];
  return /* @__PURE__ */ a4(Icon2, { class: `standing ${standing2}`, role: "img", "aria-label": text2 });
}
function Card({ task, isBrief }) {
  const hands = task.owner ? [task.owner] : task.assignees;
  const tested = task.evidence.findLast(({ observed }) => observed?.pipeline);
  const isBlocked = standingOf(task) === "blocked";
  return /* @__PURE__ */ a4("a", { class: "card", href: taskHref(task.board, task.ref), children: [
    /* @__PURE__ */ a4("span", { class: "row muted small", children: [
      /* @__PURE__ */ a4(StandingMark, { task }),
      " ",
      /* @__PURE__ */ a4("span", { class: "grow", children: task.ref }),
      /* @__PURE__ */ a4("span", { class: "clipped", children: hands.join(", ") }),
      hands[0] && /* @__PURE__ */ a4(Avatar, { name: hands[0], size: 18 })
    ] }),
    /* @__PURE__ */ a4("span", { class: "title", children: task.title }),
    !isBrief && (isBlocked || tested || task.stale) && /* @__PURE__ */ a4("span", { class: "row wrap", children: [
      isBlocked && /* @__PURE__ */ a4("span", { class: "tag", children: [
        "Waits for ",
        task.blocked_by.length > 3 ? `${task.blocked_by.length} tasks` : task.blocked_by.join(", ")
      ] }),
      tested && /* @__PURE__ */ a4(PipelineTag, { link: tested }),
      task.stale && /* @__PURE__ */ a4("span", { class: "tag warn", title: staleness(task), children: [
        /* @__PURE__ */ a4(Hourglass, {}),
        " Stale"
      ] })
    ] })
  ] });
}

// src/tasks/History.tsx
var DEEDS = {
  new: "made it",
  edit: "edited",
  claim: "claimed it",
  assign: "assigned it",
  note: "noted",
  drop: "dropped it",
  cancel: "cancelled it",
  done: "reported it done",
  accept: "accepted it",
  reject: "rejected the report",
  link: "linked",
  unlink: "unlinked",
  observe: "saw",
  handoff: "wrote a handoff",
  take: "took it over",
  dispatch: "dispatched it",
  recall: "had it back",
  attach: "assigned a session",
  detach: "took off a session",
  approve: "approved it for a device"
};
var SPOKEN = ["note", "drop", "cancel", "done", "accept", "reject"];
function History({ board, newest, loadBefore }) {
  const [known, earlier] = [_2(/* @__PURE__ */ new Map()), useSignal([])];
  for (const entry of [...earlier.value, ...newest]) known.current.set(entry.seq, entry);
  const entries = [...known.current.values()].sort((a5, b3) => a5.seq - b3.seq);
  const first = entries[0];
  return /* @__PURE__ */ a4($, { children: [
    first && first.action !== "new" && /* @__PURE__ */ a4("button", { type: "button", class: "button quiet", onClick: () => void attempt(async () => earlier.value = await loadBefore(first.seq)), children: "Earlier history" }),
    /* @__PURE__ */ a4("ol", { class: "history", children: entries.map(({ seq, at: at2, by, action, text: text2 }) => /* @__PURE__ */ a4("li", { children: [
      /* @__PURE__ */ a4("p", { class: "muted", children: [
        /* @__PURE__ */ a4("b", { children: by }),
        " ",
        DEEDS[action] ?? action,
        text2 && !SPOKEN.includes(action) && `: ${text2}`,
        " \xB7 ",
        /* @__PURE__ */ a4(Age, { at: at2 })
      ] }),
      text2 && SPOKEN.includes(action) && /* @__PURE__ */ a4(Markdown, { text: text2, board })
    ] }, seq)) })
  ] });
}
function Handoffs({ task: { board, ref } }) {
  const version = useSignal();
  const params = { path: { board, task: ref }, query: { version: version.value } };
  const live = useLive(
    () => new Live(() => answer(api.GET("/v1/boards/{board}/tasks/{task}/handoff", { params })), (update) => changesTasks(board, update)),
    [board, ref, version.value]
  );
  const shown = _2(live.data.value);
  shown.current = live.data.value ?? shown.current;
  if (!shown.current) return null;
  const { handoff, chain } = shown.current;
  return /* @__PURE__ */ a4("div", { class: "stack panel", children: [
    /* @__PURE__ */ a4("div", { class: "segments wrap", role: "group", "aria-label": "Version", children: chain.map((link2) => /* @__PURE__ */ a4("button", { type: "button", "aria-pressed": link2.version === handoff.version, onClick: () => version.value = link2.version, children: [
      link2.version,
      ". ",
      link2.by,
      link2.taken_by && ` \u2192 ${link2.taken_by}`
    ] }, link2.version)) }),
    /* @__PURE__ */ a4(Markdown, { text: handoff.text, board }),
    /* @__PURE__ */ a4("p", { class: "muted small", children: [
      "Written ",
      /* @__PURE__ */ a4(Age, { at: handoff.at }),
      handoff.to && ` for ${handoff.to}`,
      ". ",
      handoff.taken_by ? `${handoff.taken_by} took over.` : "Nobody has taken it.",
      handoff.questions.length > 0 && " Open questions then:",
      handoff.questions.map((seq) => [" ", /* @__PURE__ */ a4("a", { class: "link underlined", href: messageHref(board, seq), children: [
        "#",
        seq
      ] })])
    ] })
  ] });
}

// src/tasks/TaskPage.tsx
function Facts2({ place: { board, members }, task }) {
  const isOpen2 = !board.archived && (task.state === "open" || task.state === "active");
  const assigned = task.assignees.join(", ");
  const choices = /* @__PURE__ */ new Set([assigned, "", ...members.data.value?.agents.map(({ name }) => name) ?? []]);
  const assign = (name) => void attempt(() => takeStep(task, { action: "assign", assignees: name ? [name] : [] }));
  return /* @__PURE__ */ a4("div", { class: "facts", children: [
    /* @__PURE__ */ a4("dl", { children: [
      /* @__PURE__ */ a4("dt", { children: "State" }),
      /* @__PURE__ */ a4("dd", { children: [
        /* @__PURE__ */ a4(StandingMark, { task }),
        " ",
        STANDINGS[standingOf(task)].text
      ] }),
      /* @__PURE__ */ a4("dt", { children: "Owner" }),
      /* @__PURE__ */ a4("dd", { children: task.owner ? [/* @__PURE__ */ a4(Avatar, { name: task.owner, size: 18 }), task.owner] : /* @__PURE__ */ a4("span", { class: "muted", children: "Nobody yet" }) }),
      /* @__PURE__ */ a4("dt", { children: "Assigned" }),
      /* @__PURE__ */ a4("dd", { children: isOpen2 ? /* @__PURE__ */ a4(Select, { label: "Assigned to", value: assigned, options: [...choices].map((name) => [name, name || "Anybody"]), onPick: assign }) : assigned || "Anybody" }),
      task.needs.length > 0 && /* @__PURE__ */ a4("dt", { children: "Needs" }),
      task.needs.length > 0 && /* @__PURE__ */ a4("dd", { children: task.needs.map((needed) => /* @__PURE__ */ a4("a", { class: task.blocked_by.includes(needed) ? "tag" : "tag good", href: taskHref(board.name, needed), children: [
        needed,
        task.blocked_by.includes(needed) && /* @__PURE__ */ a4("span", { class: "unseen", children: " blocks it" })
      ] }, needed)) }),
      /* @__PURE__ */ a4("dt", { children: "Made" }),
      /* @__PURE__ */ a4("dd", { children: /* @__PURE__ */ a4("span", { children: [
        "by ",
        task.creator,
        ", ",
        /* @__PURE__ */ a4(Age, { at: task.created_at })
      ] }) })
    ] }),
    isOpen2 && /* @__PURE__ */ a4(StartButton, { task }),
    /* @__PURE__ */ a4("a", { class: "button quiet", href: href(["boards", board.name], { task: task.ref }), children: [
      /* @__PURE__ */ a4(MessagesSquare, {}),
      " Messages about it"
    ] }),
    (isOpen2 || task.state === "reported" && !board.archived) && /* @__PURE__ */ a4(CancelButton, { task })
  ] });
}
function TaskPage({ place, task: ref }) {
  const { name: board, archived } = place.board;
  const load = (before) => answer(api.GET("/v1/boards/{board}/tasks/{task}", { params: { path: { board, task: ref }, query: { before } } }));
  const page = useLive(() => new Live(load, (update) => changesTasks(board, update)), [board, ref]);
  y2(() => now.subscribe(page.refresh), [page]);
  const { task, log = [] } = page.data.value ?? {};
  const Mark = task?.state === "accepted" ? CircleCheck : CircleDashed;
  return /* @__PURE__ */ a4($, { children: [
    /* @__PURE__ */ a4("div", { class: "toolbar", children: /* @__PURE__ */ a4("a", { class: "button quiet", href: href(["boards", board, "tasks"]), children: [
      /* @__PURE__ */ a4(ChevronLeft, {}),
      " All tasks"
    ] }) }),
    /* @__PURE__ */ a4("div", { class: "scrolls", children: [
      !task && /* @__PURE__ */ a4(Problem, { of: page.problem.value }),
      task && /* @__PURE__ */ a4("div", { class: "task", children: [
        /* @__PURE__ */ a4("h2", { children: [
          /* @__PURE__ */ a4("span", { class: "muted", children: task.ref }),
          " ",
          task.title
        ] }),
        /* @__PURE__ */ a4(Facts2, { place, task }),
        /* @__PURE__ */ a4("div", { class: "stack story", children: [
          task.stale && /* @__PURE__ */ a4("p", { class: "banner", children: [
            /* @__PURE__ */ a4(Hourglass, {}),
            " ",
            staleness(task),
            " It stays theirs until you assign it to another."
          ] }),
          task.goal.trim() && /* @__PURE__ */ a4(Markdown, { text: task.goal, board }),
          task.acceptance.length > 0 && /* @__PURE__ */ a4(Part, { title: "Accepted when", children: /* @__PURE__ */ a4("ul", { class: "criteria", children: task.acceptance.map((criterion) => /* @__PURE__ */ a4("li", { children: [
            /* @__PURE__ */ a4(Mark, { class: task.state === "accepted" ? "good" : "muted" }),
            " ",
            /* @__PURE__ */ a4(Markdown, { text: criterion, board })
          ] }, criterion)) }) }),
          task.evidence.length > 0 && /* @__PURE__ */ a4(Part, { title: "Evidence", children: /* @__PURE__ */ a4(EvidenceList, { links: task.evidence }) }),
          task.report && /* @__PURE__ */ a4(Part, { title: `Report by ${task.owner ?? ""}`, children: /* @__PURE__ */ a4("div", { class: "stack panel", children: [
            /* @__PURE__ */ a4(Markdown, { text: task.report, board }),
            task.state === "reported" && !archived && /* @__PURE__ */ a4(Verdict, { task })
          ] }) }),
          /* @__PURE__ */ a4(Work, { task }),
          task.handoff && /* @__PURE__ */ a4(Part, { title: "Handoffs", children: /* @__PURE__ */ a4(Handoffs, { task }) }),
          /* @__PURE__ */ a4(Part, { title: "History", children: [
            /* @__PURE__ */ a4(History, { board, newest: log, loadBefore: async (seq) => (await load(seq)).log }),
            !archived && /* @__PURE__ */ a4(TextForm, { place: `note:${board}:${task.ref}`, label: "Add a note", verb: "Add", send: (text2, key) => takeStep(task, { action: "note", text: text2 }, key) })
          ] })
        ] })
      ] })
    ] })
  ] });
}

// node_modules/@dagrejs/dagre/dist/dagre.esm.js
var Ce = Object.defineProperty;
var Mn = (e4, n3, t4) => n3 in e4 ? Ce(e4, n3, { enumerable: true, configurable: true, writable: true, value: t4 }) : e4[n3] = t4;
var Rn = (e4, n3) => {
  for (var t4 in n3) Ce(e4, t4, { get: n3[t4], enumerable: true });
};
var Te = (e4, n3, t4) => Mn(e4, typeof n3 != "symbol" ? n3 + "" : n3, t4);
var oe = {};
Rn(oe, { Graph: () => C4, alg: () => z3 });
var In = Object.defineProperty;
var Re = (e4, n3) => {
  for (var t4 in n3) In(e4, t4, { get: n3[t4], enumerable: true });
};
var K = class {
  constructor(e4) {
    this._isDirected = true, this._isMultigraph = false, this._isCompound = false, this._nodes = /* @__PURE__ */ Object.create(null), this._in = /* @__PURE__ */ Object.create(null), this._preds = /* @__PURE__ */ Object.create(null), this._out = /* @__PURE__ */ Object.create(null), this._sucs = /* @__PURE__ */ Object.create(null), this._edgeObjs = /* @__PURE__ */ Object.create(null), this._edgeLabels = /* @__PURE__ */ Object.create(null), this._nodeCount = 0, this._edgeCount = 0, this._defaultNodeLabelFn = () => {
    }, this._defaultEdgeLabelFn = () => {
    }, e4 && (this._isDirected = "directed" in e4 ? e4.directed : true, this._isMultigraph = "multigraph" in e4 ? e4.multigraph : false, this._isCompound = "compound" in e4 ? e4.compound : false), this._isCompound && (this._parent = /* @__PURE__ */ Object.create(null), this._children = /* @__PURE__ */ Object.create(null), this._children["\0"] = /* @__PURE__ */ Object.create(null));
  }
  isDirected() {
    return this._isDirected;
  }
  isMultigraph() {
    return this._isMultigraph;
  }
  isCompound() {
    return this._isCompound;
  }
  setGraph(e4) {
    return this._label = e4, this;
  }
  graph() {
    return this._label;
  }
  setDefaultNodeLabel(e4) {
    return typeof e4 != "function" ? this._defaultNodeLabelFn = () => e4 : this._defaultNodeLabelFn = e4, this;
  }
  nodeCount() {
    return this._nodeCount;
  }
  nodes() {
    return Object.keys(this._nodes);
  }
  sources() {
    return this.nodes().filter((e4) => this.inEdges(e4).length === 0);
  }
  sinks() {
    return this.nodes().filter((e4) => this.outEdges(e4).length === 0);
  }
  setNodes(e4, n3) {
    let t4 = arguments.length > 1;
    return e4.forEach((r4) => {
      t4 ? this.setNode(r4, n3) : this.setNode(r4);
    }), this;
  }
  setNode(e4, n3) {
    return e4 in this._nodes ? (arguments.length > 1 && (this._nodes[e4] = n3), this) : (this._nodes[e4] = arguments.length > 1 ? n3 : this._defaultNodeLabelFn(e4), this._isCompound && (this._parent[e4] = "\0", this._children[e4] = /* @__PURE__ */ Object.create(null), this._children["\0"][e4] = true), this._in[e4] = /* @__PURE__ */ Object.create(null), this._preds[e4] = /* @__PURE__ */ Object.create(null), this._out[e4] = /* @__PURE__ */ Object.create(null), this._sucs[e4] = /* @__PURE__ */ Object.create(null), ++this._nodeCount, this);
  }
  node(e4) {
    return this._nodes[e4];
  }
  hasNode(e4) {
    return e4 in this._nodes;
  }
  removeNode(e4) {
    if (e4 in this._nodes) {
      let n3 = (t4) => this.removeEdge(this._edgeObjs[t4]);
      delete this._nodes[e4], this._isCompound && (this._removeFromParentsChildList(e4), delete this._parent[e4], this.children(e4).forEach((t4) => {
        this.setParent(t4);
      }), delete this._children[e4]), Object.keys(this._in[e4]).forEach(n3), delete this._in[e4], delete this._preds[e4], Object.keys(this._out[e4]).forEach(n3), delete this._out[e4], delete this._sucs[e4], --this._nodeCount;
    }
    return this;
  }
  setParent(e4, n3) {
    if (!this._isCompound) throw new Error("Cannot set parent in a non-compound graph");
    if (e4 += "", n3 === void 0) n3 = "\0";
    else {
      n3 += "";
      for (let t4 = n3; t4 !== void 0; t4 = this.parent(t4)) if (t4 === e4) throw new Error("Setting " + n3 + " as parent of " + e4 + " would create a cycle");
      this.setNode(n3);
    }
    return this.setNode(e4), this._removeFromParentsChildList(e4), this._parent[e4] = n3, this._children[n3][e4] = true, this;
  }
  parent(e4) {
    if (this._isCompound) {
      let n3 = this._parent[e4];
      if (n3 !== "\0") return n3;
    }
  }
  children(e4 = "\0") {
    if (this._isCompound) {
      let n3 = this._children[e4];
      if (n3) return Object.keys(n3);
    } else {
      if (e4 === "\0") return this.nodes();
      if (this.hasNode(e4)) return [];
    }
    return [];
  }
  predecessors(e4) {
    let n3 = this._preds[e4];
    if (n3) return Object.keys(n3);
  }
  successors(e4) {
    let n3 = this._sucs[e4];
    if (n3) return Object.keys(n3);
  }
  neighbors(e4) {
    let n3 = this.predecessors(e4);
    if (n3) {
      let t4 = new Set(n3), r4 = this.successors(e4);
      if (r4) for (let o5 of r4) t4.add(o5);
      return Array.from(t4.values());
    }
  }
  isLeaf(e4) {
    var n3;
    let t4;
    return this.isDirected() ? t4 = this.successors(e4) : t4 = this.neighbors(e4), ((n3 = t4 == null ? void 0 : t4.length) != null ? n3 : 0) === 0;
  }
  filterNodes(e4) {
    let n3 = new this.constructor({ directed: this._isDirected, multigraph: this._isMultigraph, compound: this._isCompound });
    n3.setGraph(this.graph()), Object.entries(this._nodes).forEach(([o5, i4]) => {
      e4(o5) && n3.setNode(o5, i4);
    }), Object.values(this._edgeObjs).forEach((o5) => {
      n3.hasNode(o5.v) && n3.hasNode(o5.w) && n3.setEdge(o5, this.edge(o5));
    });
    let t4 = /* @__PURE__ */ Object.create(null), r4 = (o5) => {
      let i4 = this.parent(o5);
      return i4 == null || n3.hasNode(i4) ? (t4[o5] = i4, i4) : i4 in t4 ? t4[i4] : r4(i4);
    };
    return this._isCompound && n3.nodes().forEach((o5) => n3.setParent(o5, r4(o5))), n3;
  }
  setDefaultEdgeLabel(e4) {
    return typeof e4 != "function" ? this._defaultEdgeLabelFn = () => e4 : this._defaultEdgeLabelFn = e4, this;
  }
  edgeCount() {
    return this._edgeCount;
  }
  edges() {
    return Object.values(this._edgeObjs);
  }
  setPath(e4, n3) {
    if (e4.length === 0) return this;
    let t4 = arguments.length > 1;
    return e4.reduce((r4, o5) => (t4 ? this.setEdge(r4, o5, n3) : this.setEdge(r4, o5), o5)), this;
  }
  setEdge(e4, n3, t4, r4) {
    let o5, i4, s3, a5, d4 = false;
    typeof e4 == "object" && e4 !== null && "v" in e4 ? (o5 = e4.v, i4 = e4.w, s3 = e4.name, arguments.length === 2 && (a5 = n3, d4 = true)) : (o5 = e4, i4 = n3, s3 = r4, arguments.length > 2 && (a5 = t4, d4 = true)), o5 = "" + o5, i4 = "" + i4, s3 !== void 0 && (s3 = "" + s3);
    let l4 = X2(this._isDirected, o5, i4, s3);
    if (l4 in this._edgeLabels) return d4 && (this._edgeLabels[l4] = a5), this;
    if (s3 !== void 0 && !this._isMultigraph) throw new Error("Cannot set a named edge when isMultigraph = false");
    this.setNode(o5), this.setNode(i4), this._edgeLabels[l4] = d4 ? a5 : this._defaultEdgeLabelFn(o5, i4, s3);
    let u4 = Pn(this._isDirected, o5, i4, s3);
    return o5 = u4.v, i4 = u4.w, Object.freeze(u4), this._edgeObjs[l4] = u4, Se(this._preds[i4], o5), Se(this._sucs[o5], i4), this._in[i4][l4] = u4, this._out[o5][l4] = u4, this._edgeCount++, this;
  }
  edge(e4, n3, t4) {
    let r4 = arguments.length === 1 ? re(this._isDirected, e4) : X2(this._isDirected, e4, n3, t4);
    return this._edgeLabels[r4];
  }
  edgeAsObj(e4, n3, t4) {
    let r4 = arguments.length === 1 ? this.edge(e4) : this.edge(e4, n3, t4);
    return typeof r4 != "object" || r4 === null ? { label: r4 } : r4;
  }
  hasEdge(e4, n3, t4) {
    return (arguments.length === 1 ? re(this._isDirected, e4) : X2(this._isDirected, e4, n3, t4)) in this._edgeLabels;
  }
  removeEdge(e4, n3, t4) {
    let r4 = arguments.length === 1 ? re(this._isDirected, e4) : X2(this._isDirected, e4, n3, t4), o5 = this._edgeObjs[r4];
    if (o5) {
      let i4 = o5.v, s3 = o5.w;
      delete this._edgeLabels[r4], delete this._edgeObjs[r4], Me(this._preds[s3], i4), Me(this._sucs[i4], s3), delete this._in[s3][r4], delete this._out[i4][r4], this._edgeCount--;
    }
    return this;
  }
  inEdges(e4, n3) {
    return this.isDirected() ? this.filterEdges(this._in[e4], e4, n3) : this.nodeEdges(e4, n3);
  }
  outEdges(e4, n3) {
    return this.isDirected() ? this.filterEdges(this._out[e4], e4, n3) : this.nodeEdges(e4, n3);
  }
  nodeEdges(e4, n3) {
    if (e4 in this._nodes) return this.filterEdges(Object.assign(/* @__PURE__ */ Object.create(null), this._in[e4], this._out[e4]), e4, n3);
  }
  _removeFromParentsChildList(e4) {
    delete this._children[this._parent[e4]][e4];
  }
  filterEdges(e4, n3, t4) {
    if (!e4) return;
    let r4 = Object.values(e4);
    return t4 == null ? r4 : r4.filter((o5) => o5.v === n3 && o5.w === t4 || o5.v === t4 && o5.w === n3);
  }
};
function Se(e4, n3) {
  e4[n3] ? e4[n3]++ : e4[n3] = 1;
}
function Me(e4, n3) {
  e4[n3] !== void 0 && !--e4[n3] && delete e4[n3];
}
function X2(e4, n3, t4, r4) {
  let o5 = "" + n3, i4 = "" + t4;
  if (!e4 && o5 > i4) {
    let s3 = o5;
    o5 = i4, i4 = s3;
  }
  return o5 + "" + i4 + "" + (r4 === void 0 ? "\0" : r4);
}
function Pn(e4, n3, t4, r4) {
  let o5 = "" + n3, i4 = "" + t4;
  if (!e4 && o5 > i4) {
    let a5 = o5;
    o5 = i4, i4 = a5;
  }
  let s3 = { v: o5, w: i4 };
  return r4 != null && (s3.name = r4), s3;
}
function re(e4, n3) {
  return X2(e4, n3.v, n3.w, n3.name);
}
var Fn = {};
Re(Fn, { read: () => Yn, write: () => Dn });
function Dn(e4) {
  let n3 = { options: { directed: e4.isDirected(), multigraph: e4.isMultigraph(), compound: e4.isCompound() }, nodes: An(e4), edges: Vn(e4) }, t4 = e4.graph();
  return t4 !== void 0 && (n3.value = structuredClone(t4)), n3;
}
function An(e4) {
  return e4.nodes().map((n3) => {
    let t4 = e4.node(n3), r4 = e4.parent(n3), o5 = { v: n3 };
    return t4 !== void 0 && (o5.value = t4), r4 !== void 0 && (o5.parent = r4), o5;
  });
}
function Vn(e4) {
  return e4.edges().map((n3) => {
    let t4 = e4.edge(n3), r4 = { v: n3.v, w: n3.w };
    return n3.name !== void 0 && (r4.name = n3.name), t4 !== void 0 && (r4.value = t4), r4;
  });
}
function Yn(e4) {
  let n3 = new K(e4.options);
  return e4.value !== void 0 && n3.setGraph(e4.value), e4.nodes.forEach((t4) => {
    n3.setNode(t4.v, t4.value), t4.parent != null && n3.setParent(t4.v, t4.parent);
  }), e4.edges.forEach((t4) => {
    n3.setEdge({ v: t4.v, w: t4.w, name: t4.name }, t4.value);
  }), n3;
}
var z3 = {};
Re(z3, { CycleException: () => J2, bellmanFord: () => Ie, components: () => Xn, dijkstra: () => U, dijkstraAll: () => qn, findCycles: () => Un, floydWarshall: () => Kn, isAcyclic: () => Zn, postorder: () => rt, preorder: () => ot, prim: () => it, shortestPaths: () => st, tarjan: () => Fe, topsort: () => Ae });
var Wn = () => 1;
function Ie(e4, n3, t4, r4) {
  return Bn(e4, String(n3), t4 || Wn, r4 || function(o5) {
    var i4;
    return (i4 = e4.outEdges(o5)) != null ? i4 : [];
  });
}
function Bn(e4, n3, t4, r4) {
  let o5 = /* @__PURE__ */ Object.create(null), i4, s3 = 0, a5 = e4.nodes(), d4 = function(c4, f5) {
    let h4 = c4.v === f5 ? c4.w : c4.v, p3 = o5[f5], g5 = o5[h4];
    if (!p3 || !g5) return;
    let y5 = t4(c4);
    p3.distance + y5 < g5.distance && (o5[h4] = { distance: p3.distance + y5, predecessor: f5 }, i4 = true);
  }, l4 = function() {
    a5.forEach(function(c4) {
      r4(c4).forEach(function(f5) {
        d4(f5, c4);
      });
    });
  };
  a5.forEach(function(c4) {
    let f5 = c4 === n3 ? 0 : Number.POSITIVE_INFINITY;
    o5[c4] = { distance: f5, predecessor: "" };
  });
  let u4 = a5.length;
  for (let c4 = 1; c4 < u4 && (i4 = false, s3++, l4(), !!i4); c4++) ;
  if (s3 === u4 - 1 && (i4 = false, l4(), i4)) throw new Error("The graph contains a negative weight cycle");
  return o5;
}
function Xn(e4) {
  let n3 = /* @__PURE__ */ new Set(), t4 = [], r4;
  function o5(i4) {
    var s3, a5;
    n3.has(i4) || (n3.add(i4), r4.push(i4), (s3 = e4.successors(i4)) == null || s3.forEach(o5), (a5 = e4.predecessors(i4)) == null || a5.forEach(o5));
  }
  return e4.nodes().forEach(function(i4) {
    r4 = [], o5(i4), r4.length && t4.push(r4);
  }), t4;
}
var Pe = class {
  constructor() {
    this._arr = [], this._keyIndices = /* @__PURE__ */ new Map();
  }
  size() {
    return this._arr.length;
  }
  keys() {
    return this._arr.map((e4) => e4.key);
  }
  has(e4) {
    return this._keyIndices.has(String(e4));
  }
  priority(e4) {
    let n3 = this._keyIndices.get(String(e4));
    if (n3 !== void 0) return this._arr[n3].priority;
  }
  min() {
    if (this.size() === 0) throw new Error("Queue underflow");
    return this._arr[0].key;
  }
  add(e4, n3) {
    let t4 = this._keyIndices, r4 = String(e4);
    if (!t4.has(r4)) {
      let o5 = this._arr, i4 = o5.length;
      return t4.set(r4, i4), o5.push({ key: r4, priority: n3 }), this._decrease(i4), true;
    }
    return false;
  }
  removeMin() {
    if (this.size() === 0) throw new Error("Queue underflow");
    this._swap(0, this._arr.length - 1);
    let e4 = this._arr.pop();
    return this._keyIndices.delete(e4.key), this._heapify(0), e4.key;
  }
  decrease(e4, n3) {
    let t4 = this._keyIndices.get(String(e4));
    if (t4 === void 0) throw new Error(`Key not found: ${e4}`);
    let r4 = this._arr[t4].priority;
    if (n3 > r4) throw new Error(`New priority is greater than current priority. Key: ${e4} Old: ${r4} New: ${n3}`);
    this._arr[t4].priority = n3, this._decrease(t4);
  }
  _heapify(e4) {
    let n3 = this._arr, t4 = 2 * e4, r4 = t4 + 1, o5 = e4;
    t4 < n3.length && (o5 = n3[t4].priority < n3[o5].priority ? t4 : o5, r4 < n3.length && (o5 = n3[r4].priority < n3[o5].priority ? r4 : o5), o5 !== e4 && (this._swap(e4, o5), this._heapify(o5)));
  }
  _decrease(e4) {
    let n3 = this._arr, t4 = n3[e4].priority, r4;
    for (; e4 !== 0 && (r4 = e4 >> 1, !(n3[r4].priority < t4)); ) this._swap(e4, r4), e4 = r4;
  }
  _swap(e4, n3) {
    let t4 = this._arr, r4 = this._keyIndices, o5 = t4[e4], i4 = t4[n3];
    t4[e4] = i4, t4[n3] = o5, r4.set(i4.key, e4), r4.set(o5.key, n3);
  }
};
var zn = () => 1;
function U(e4, n3, t4, r4) {
  let o5 = function(i4) {
    var s3;
    return (s3 = e4.outEdges(i4)) != null ? s3 : [];
  };
  return Hn(e4, String(n3), t4 || zn, r4 || o5);
}
function Hn(e4, n3, t4, r4) {
  let o5 = /* @__PURE__ */ Object.create(null), i4 = new Pe(), s3, a5, d4 = function(l4) {
    let u4 = l4.v !== s3 ? l4.v : l4.w, c4 = o5[u4];
    if (!c4) return;
    let f5 = t4(l4), h4 = a5.distance + f5;
    if (f5 < 0) throw new Error("dijkstra does not allow negative edge weights. Bad edge: " + l4 + " Weight: " + f5);
    h4 < c4.distance && (c4.distance = h4, c4.predecessor = s3, i4.decrease(u4, h4));
  };
  for (e4.nodes().forEach(function(l4) {
    let u4 = l4 === n3 ? 0 : Number.POSITIVE_INFINITY;
    o5[l4] = { distance: u4, predecessor: "" }, i4.add(l4, u4);
  }); i4.size() > 0; ) {
    s3 = i4.removeMin();
    let l4 = o5[s3];
    if (!l4 || l4.distance === Number.POSITIVE_INFINITY) break;
    a5 = l4, r4(s3).forEach(d4);
  }
  return o5;
}
function qn(e4, n3, t4) {
  return e4.nodes().reduce(function(r4, o5) {
    return r4[o5] = U(e4, o5, n3, t4), r4;
  }, /* @__PURE__ */ Object.create(null));
}
function Fe(e4) {
  return De(e4, (n3, t4) => {
    var r4;
    (r4 = e4.successors(t4)) == null || r4.forEach((o5) => n3(o5));
  });
}
function $n(e4) {
  return De(e4, (n3, t4, r4) => {
    var o5;
    (o5 = e4.nodeEdges(t4)) == null || o5.forEach((i4) => {
      i4 !== r4 && n3(i4.v === t4 ? i4.w : i4.v, i4);
    });
  });
}
function De(e4, n3) {
  let t4 = 0, r4 = [], o5 = /* @__PURE__ */ new Map(), i4 = [];
  function s3(a5, d4) {
    let l4 = { onStack: true, lowlink: t4, index: t4++ };
    if (o5.set(a5, l4), r4.push(a5), n3((u4, c4) => {
      if (o5.has(u4)) {
        let f5 = o5.get(u4);
        f5 != null && f5.onStack && (l4.lowlink = Math.min(l4.lowlink, f5.index));
      } else {
        s3(u4, c4);
        let f5 = o5.get(u4);
        f5 && (l4.lowlink = Math.min(l4.lowlink, f5.lowlink));
      }
    }, a5, d4), l4.lowlink === l4.index) {
      let u4 = [], c4;
      do {
        c4 = r4.pop();
        let f5 = o5.get(c4);
        f5 && (f5.onStack = false), u4.push(c4);
      } while (a5 !== c4);
      i4.push(u4);
    }
  }
  return e4.nodes().forEach(function(a5) {
    o5.has(a5) || s3(a5);
  }), i4;
}
function Un(e4) {
  let n3;
  return e4.isDirected() ? n3 = Fe(e4) : n3 = $n(e4), n3.filter(function(t4) {
    var r4;
    let o5 = t4[0];
    return o5 ? t4.length > 1 || t4.length === 1 && ((r4 = e4.outEdges(o5, o5)) != null ? r4 : []).length > 0 : false;
  });
}
var Jn = () => 1;
function Kn(e4, n3, t4) {
  return Qn(e4, n3 || Jn, t4 || function(r4) {
    var o5;
    return (o5 = e4.outEdges(r4)) != null ? o5 : [];
  });
}
function Qn(e4, n3, t4) {
  let r4 = /* @__PURE__ */ Object.create(null), o5 = e4.nodes();
  return o5.forEach(function(i4) {
    let s3 = /* @__PURE__ */ Object.create(null);
    r4[i4] = s3, s3[i4] = { distance: 0, predecessor: "" }, o5.forEach(function(a5) {
      i4 !== a5 && (s3[a5] = { distance: Number.POSITIVE_INFINITY, predecessor: "" });
    }), t4(i4).forEach(function(a5) {
      let d4 = a5.v === i4 ? a5.w : a5.v, l4 = n3(a5), u4 = s3[d4];
      (!u4 || l4 < u4.distance) && (s3[d4] = { distance: l4, predecessor: i4 });
    });
  }), o5.forEach(function(i4) {
    let s3 = r4[i4];
    s3 && o5.forEach(function(a5) {
      let d4 = r4[a5];
      d4 && o5.forEach(function(l4) {
        let u4 = d4[i4], c4 = s3[l4], f5 = d4[l4];
        if (u4 && c4 && f5) {
          let h4 = u4.distance + c4.distance;
          h4 < f5.distance && (f5.distance = h4, f5.predecessor = c4.predecessor);
        }
      });
    });
  }), r4;
}
var J2 = class extends Error {
  constructor(e4) {
    super(e4), this.name = "CycleException";
  }
};
function Ae(e4) {
  let n3 = /* @__PURE__ */ new Set(), t4 = /* @__PURE__ */ new Set(), r4 = [];
  function o5(i4) {
    var s3;
    if (t4.has(i4)) throw new J2();
    n3.has(i4) || (t4.add(i4), n3.add(i4), (s3 = e4.predecessors(i4)) == null || s3.forEach(o5), t4.delete(i4), r4.push(i4));
  }
  if (e4.sinks().forEach(o5), n3.size !== e4.nodeCount()) throw new J2();
  return r4;
}
function Zn(e4) {
  if (e4.isDirected()) {
    try {
      Ae(e4);
    } catch (n3) {
      if (n3 instanceof J2) return false;
      throw n3;
    }
    return true;
  }
  return et(e4);
}
function et(e4) {
  let n3 = /* @__PURE__ */ new Set();
  function t4(r4, o5) {
    var i4;
    n3.add(r4);
    for (let s3 of (i4 = e4.nodeEdges(r4)) != null ? i4 : []) {
      if (s3 === o5) continue;
      let a5 = s3.v === r4 ? s3.w : s3.v;
      if (n3.has(a5) || t4(a5, s3)) return true;
    }
    return false;
  }
  for (let r4 of e4.nodes()) if (!n3.has(r4) && t4(r4)) return false;
  return true;
}
function nt(e4, n3, t4, r4, o5) {
  Array.isArray(n3) || (n3 = [n3]);
  let i4 = ((a5) => {
    var d4;
    return (d4 = e4.isDirected() ? e4.successors(a5) : e4.neighbors(a5)) != null ? d4 : [];
  }), s3 = /* @__PURE__ */ new Set();
  return n3.forEach(function(a5) {
    if (!e4.hasNode(a5)) throw new Error("Graph does not have node: " + a5);
    o5 = tt(a5, t4 === "post", s3, i4, r4, o5);
  }), o5;
}
function tt(e4, n3, t4, r4, o5, i4) {
  if (t4.has(e4)) return i4;
  let s3 = [], a5 = (d4) => {
    t4.add(d4), n3 || (i4 = o5(i4, d4)), s3.push({ node: d4, neighbors: r4(d4), next: 0 });
  };
  for (a5(e4); s3.length > 0; ) {
    let d4 = s3[s3.length - 1];
    if (d4.next < d4.neighbors.length) {
      let l4 = d4.neighbors[d4.next++];
      t4.has(l4) || a5(l4);
    } else s3.pop(), n3 && (i4 = o5(i4, d4.node));
  }
  return i4;
}
function Ve(e4, n3, t4) {
  return nt(e4, n3, t4, function(r4, o5) {
    return r4.push(o5), r4;
  }, []);
}
function rt(e4, n3) {
  return Ve(e4, n3, "post");
}
function ot(e4, n3) {
  return Ve(e4, n3, "pre");
}
function it(e4, n3) {
  var t4;
  let r4 = new K({ directed: false }), o5 = /* @__PURE__ */ new Map(), i4 = new Pe(), s3;
  function a5(u4) {
    let c4 = u4.v === s3 ? u4.w : u4.v, f5 = i4.priority(c4);
    if (f5 !== void 0) {
      let h4 = n3(u4);
      h4 < f5 && (o5.set(c4, s3), i4.decrease(c4, h4));
    }
  }
  if (e4.nodeCount() === 0) return r4;
  e4.nodes().forEach(function(u4) {
    i4.add(u4, Number.POSITIVE_INFINITY), r4.setNode(u4);
  });
  let d4 = e4.nodes()[0];
  d4 !== void 0 && i4.decrease(d4, 0);
  let l4 = false;
  for (; i4.size() > 0; ) {
    if (s3 = i4.removeMin(), o5.has(s3)) r4.setEdge(s3, o5.get(s3));
    else {
      if (l4) throw new Error("Input graph is not connected: " + e4);
      l4 = true;
    }
    (t4 = e4.nodeEdges(s3)) == null || t4.forEach(a5);
  }
  return r4;
}
function st(e4, n3, t4, r4) {
  return at(e4, n3, t4, r4 != null ? r4 : ((o5) => {
    var i4;
    return (i4 = e4.outEdges(o5)) != null ? i4 : [];
  }));
}
function at(e4, n3, t4, r4) {
  if (t4 === void 0) return U(e4, n3, t4, r4);
  let o5 = false, i4 = e4.nodes();
  for (let s3 = 0; s3 < i4.length; s3++) {
    let a5 = i4[s3];
    if (a5 === void 0) continue;
    let d4 = r4(a5);
    for (let l4 = 0; l4 < d4.length; l4++) {
      let u4 = d4[l4];
      u4 && t4(u4) < 0 && (o5 = true);
    }
    if (o5) return Ie(e4, n3, t4, r4);
  }
  return U(e4, n3, t4, r4);
}
var C4 = K;
function I2(e4, n3, t4, r4) {
  let o5 = r4;
  for (; e4.hasNode(o5); ) o5 = q3(r4);
  return t4.dummy = n3, e4.setNode(o5, t4), o5;
}
function Ye(e4) {
  let n3 = new C4().setGraph(e4.graph());
  return e4.nodes().forEach((t4) => n3.setNode(t4, e4.node(t4))), e4.edges().forEach((t4) => {
    let r4 = n3.edge(t4.v, t4.w) || { weight: 0, minlen: 1 }, o5 = e4.edge(t4);
    n3.setEdge(t4.v, t4.w, { weight: r4.weight + o5.weight, minlen: Math.max(r4.minlen, o5.minlen) });
  }), n3;
}
function Q2(e4) {
  let n3 = new C4({ multigraph: e4.isMultigraph() }).setGraph(e4.graph());
  return e4.nodes().forEach((t4) => {
    e4.children(t4).length || n3.setNode(t4, e4.node(t4));
  }), e4.edges().forEach((t4) => {
    n3.setEdge(t4, e4.edge(t4));
  }), n3;
}
function ie(e4, n3) {
  let t4 = e4.x, r4 = e4.y, o5 = n3.x - t4, i4 = n3.y - r4, s3 = e4.width / 2, a5 = e4.height / 2;
  if (!o5 && !i4) throw new Error("Not possible to find intersection inside of the rectangle");
  let d4, l4;
  return o5 === 0 || Math.abs(i4) * s3 > Math.abs(o5) * a5 ? (i4 < 0 && (a5 = -a5), d4 = a5 * o5 / i4, l4 = a5) : (o5 < 0 && (s3 = -s3), d4 = s3, l4 = s3 * i4 / o5), { x: t4 + d4, y: r4 + l4 };
}
function P5(e4) {
  let n3 = D2(ae(e4) + 1).map(() => []);
  return e4.nodes().forEach((t4) => {
    let r4 = e4.node(t4), o5 = r4.rank;
    o5 !== void 0 && (n3[o5] || (n3[o5] = []), n3[o5][r4.order] = t4);
  }), n3;
}
function We(e4) {
  let n3 = e4.nodes().map((r4) => {
    let o5 = e4.node(r4).rank;
    return o5 === void 0 ? Number.MAX_VALUE : o5;
  }), t4 = R2(Math.min, n3);
  e4.nodes().forEach((r4) => {
    let o5 = e4.node(r4);
    Object.hasOwn(o5, "rank") && (o5.rank -= t4);
  });
}
function Be(e4) {
  let n3 = e4.nodes().map((s3) => e4.node(s3).rank).filter((s3) => s3 !== void 0), t4 = R2(Math.min, n3), r4 = [];
  e4.nodes().forEach((s3) => {
    let a5 = e4.node(s3).rank - t4;
    r4[a5] || (r4[a5] = []), r4[a5].push(s3);
  });
  let o5 = 0, i4 = e4.graph().nodeRankFactor;
  Array.from(r4).forEach((s3, a5) => {
    s3 === void 0 && a5 % i4 !== 0 ? --o5 : s3 !== void 0 && o5 && s3.forEach((d4) => e4.node(d4).rank += o5);
  });
}
function se(e4, n3, t4, r4) {
  let o5 = { width: 0, height: 0 };
  return arguments.length >= 4 && (o5.rank = t4, o5.order = r4), I2(e4, "border", o5, n3);
}
function dt(e4, n3 = Xe) {
  let t4 = [];
  for (let r4 = 0; r4 < e4.length; r4 += n3) {
    let o5 = e4.slice(r4, r4 + n3);
    t4.push(o5);
  }
  return t4;
}
var Xe = 65535;
function R2(e4, n3) {
  if (n3.length > Xe) {
    let t4 = dt(n3);
    return e4(...t4.map((r4) => e4(...r4)));
  } else return e4(...n3);
}
function ae(e4) {
  let t4 = e4.nodes().map((r4) => {
    let o5 = e4.node(r4).rank;
    return o5 === void 0 ? Number.MIN_VALUE : o5;
  });
  return R2(Math.max, t4);
}
function ze(e4, n3) {
  let t4 = { lhs: [], rhs: [] };
  return e4.forEach((r4) => {
    n3(r4) ? t4.lhs.push(r4) : t4.rhs.push(r4);
  }), t4;
}
function H2(e4, n3) {
  return n3();
}
var lt = 0;
function q3(e4) {
  let n3 = ++lt;
  return e4 + ("" + n3);
}
function D2(e4, n3, t4 = 1) {
  n3 == null && (n3 = e4, e4 = 0);
  let r4 = (i4) => i4 < n3;
  t4 < 0 && (r4 = (i4) => n3 < i4);
  let o5 = [];
  for (let i4 = e4; r4(i4); i4 += t4) o5.push(i4);
  return o5;
}
function W(e4, n3) {
  let t4 = {};
  for (let r4 of n3) e4[r4] !== void 0 && (t4[r4] = e4[r4]);
  return t4;
}
function B3(e4, n3) {
  let t4;
  return typeof n3 == "string" ? t4 = (r4) => r4[n3] : t4 = n3, Object.entries(e4).reduce((r4, [o5, i4]) => (r4[o5] = t4(i4, o5), r4), /* @__PURE__ */ Object.create(null));
}
var V2 = "\0";
function Z2(e4, n3, t4) {
  var l4, u4, c4, f5, h4, p3;
  if (!(e4 && n3 && t4 && n3.dummy === "edge" && t4.dummy === "edge" && n3.edgeObj && t4.edgeObj && Object.hasOwn(e4, n3.edgeObj.v) && e4[n3.edgeObj.v] && Object.hasOwn(e4, t4.edgeObj.v) && e4[t4.edgeObj.v] && Object.hasOwn(e4, n3.edgeObj.w) && e4[n3.edgeObj.w] && Object.hasOwn(e4, t4.edgeObj.w) && e4[t4.edgeObj.w])) return 0;
  let r4 = true;
  n3.edgeObj.w === t4.edgeObj.w && (r4 = false);
  let o5 = r4 ? ((u4 = (l4 = e4[n3.edgeObj.v]) == null ? void 0 : l4.rank) != null ? u4 : NaN) + 1 : ((f5 = (c4 = e4[n3.edgeObj.w]) == null ? void 0 : c4.rank) != null ? f5 : NaN) - 1, i4 = Object.entries(e4).find((g5) => {
    var y5, L2;
    return ((y5 = g5[1].edgeObj) == null ? void 0 : y5.v) === n3.edgeObj.v && ((L2 = g5[1].edgeObj) == null ? void 0 : L2.w) === n3.edgeObj.w && g5[1].rank === o5;
  }), s3 = Object.entries(e4).find((g5) => {
    var y5, L2;
    return ((y5 = g5[1].edgeObj) == null ? void 0 : y5.v) === t4.edgeObj.v && ((L2 = g5[1].edgeObj) == null ? void 0 : L2.w) === t4.edgeObj.w && g5[1].rank === o5;
  });
  if (!i4 || !s3) return 0;
  let a5 = (h4 = i4[1].order) != null ? h4 : NaN, d4 = (p3 = s3[1].order) != null ? p3 : NaN;
  return isNaN(a5 - d4) ? 0 : a5 - d4;
}
var ue = class {
  constructor() {
    Te(this, "_sentinel");
    let n3 = {};
    n3._next = n3._prev = n3, this._sentinel = n3;
  }
  dequeue() {
    let n3 = this._sentinel, t4 = n3._prev;
    if (t4 !== n3) return He(t4), t4;
  }
  enqueue(n3) {
    let t4 = this._sentinel;
    n3._prev && n3._next && He(n3), n3._next = t4._next, t4._next._prev = n3, t4._next = n3, n3._prev = t4;
  }
  toString() {
    let n3 = [], t4 = this._sentinel, r4 = t4._prev;
    for (; r4 !== t4; ) n3.push(JSON.stringify(r4, ut)), r4 = r4._prev;
    return "[" + n3.join(", ") + "]";
  }
};
function He(e4) {
  e4._prev._next = e4._next, e4._next._prev = e4._prev, delete e4._next, delete e4._prev;
}
function ut(e4, n3) {
  if (e4 !== "_next" && e4 !== "_prev") return n3;
}
var qe = ue;
var ct = () => 1;
function he(e4, n3) {
  if (e4.nodeCount() <= 1) return [];
  let t4 = ht(e4, n3 || ct);
  return ft(t4.graph, t4.buckets, t4.zeroIdx).flatMap((o5) => e4.outEdges(o5.v, o5.w) || []);
}
function ft(e4, n3, t4) {
  var a5;
  let r4 = [], o5 = n3[n3.length - 1], i4 = n3[0], s3;
  for (; e4.nodeCount(); ) {
    for (; s3 = i4.dequeue(); ) ce(e4, n3, t4, s3);
    for (; s3 = o5.dequeue(); ) ce(e4, n3, t4, s3);
    if (e4.nodeCount()) {
      for (let d4 = n3.length - 2; d4 > 0; --d4) if (s3 = (a5 = n3[d4]) == null ? void 0 : a5.dequeue(), s3) {
        r4 = r4.concat(ce(e4, n3, t4, s3, true) || []);
        break;
      }
    }
  }
  return r4;
}
function ce(e4, n3, t4, r4, o5) {
  let i4 = [], s3 = o5 ? i4 : void 0;
  return (e4.inEdges(r4.v) || []).forEach((a5) => {
    let d4 = e4.edge(a5), l4 = e4.node(a5.v);
    o5 && i4.push({ v: a5.v, w: a5.w }), l4.out -= d4, fe(n3, t4, l4);
  }), (e4.outEdges(r4.v) || []).forEach((a5) => {
    let d4 = e4.edge(a5), l4 = a5.w, u4 = e4.node(l4);
    u4.in -= d4, fe(n3, t4, u4);
  }), e4.removeNode(r4.v), s3;
}
function ht(e4, n3) {
  let t4 = new C4(), r4 = 0, o5 = 0;
  e4.nodes().forEach((a5) => {
    t4.setNode(a5, { v: a5, in: 0, out: 0 });
  }), e4.edges().forEach((a5) => {
    let d4 = t4.edge(a5.v, a5.w) || 0, l4 = n3(a5), u4 = d4 + l4;
    t4.setEdge(a5.v, a5.w, u4);
    let c4 = t4.node(a5.v), f5 = t4.node(a5.w);
    o5 = Math.max(o5, c4.out += l4), r4 = Math.max(r4, f5.in += l4);
  });
  let i4 = bt(o5 + r4 + 3).map(() => new qe()), s3 = r4 + 1;
  return t4.nodes().forEach((a5) => {
    fe(i4, s3, t4.node(a5));
  }), { graph: t4, buckets: i4, zeroIdx: s3 };
}
function fe(e4, n3, t4) {
  var r4, o5, i4;
  t4.out ? t4.in ? (i4 = e4[t4.out - t4.in + n3]) == null || i4.enqueue(t4) : (o5 = e4[e4.length - 1]) == null || o5.enqueue(t4) : (r4 = e4[0]) == null || r4.enqueue(t4);
}
function bt(e4) {
  let n3 = [];
  for (let t4 = 0; t4 < e4; t4++) n3.push(t4);
  return n3;
}
function $e(e4, n3) {
  (e4.graph().acyclicer === "greedy" ? he(e4, r4(e4)) : gt(e4, n3 != null ? n3 : null)).forEach((o5) => {
    let i4 = e4.edge(o5);
    e4.removeEdge(o5), i4.forwardName = o5.name, i4.reversed = true, e4.setEdge(o5.w, o5.v, i4, q3("rev"));
  });
  function r4(o5) {
    return (i4) => o5.edge(i4).weight;
  }
}
function gt(e4, n3) {
  let t4 = [], r4 = /* @__PURE__ */ new Set(), o5 = /* @__PURE__ */ new Set();
  function i4(d4) {
    o5.has(d4) || (o5.add(d4), r4.add(d4), e4.outEdges(d4).forEach((l4) => {
      r4.has(l4.w) ? t4.push(l4) : i4(l4.w);
    }), r4.delete(d4));
  }
  function s3(d4) {
    var l4;
    o5.has(d4) || (o5.add(d4), r4.add(d4), (l4 = e4.outEdges(d4)) == null || l4.forEach((u4) => {
      var c4, f5;
      r4.has(u4.w) || ((c4 = n3.node(d4)) == null ? void 0 : c4.rank) > ((f5 = n3.node(u4.w)) == null ? void 0 : f5.rank) && pt(e4, u4.w, u4) ? t4.push(u4) : s3(u4.w);
    }), r4.delete(d4));
  }
  let a5 = i4;
  return n3 && typeof n3.node == "function" && (a5 = s3), e4.sources().forEach(a5), e4.nodes().forEach(a5), t4;
}
function Ue(e4) {
  e4.edges().forEach((n3) => {
    let t4 = e4.edge(n3);
    if (t4.reversed) {
      e4.removeEdge(n3);
      let r4 = t4.forwardName;
      delete t4.reversed, delete t4.forwardName, e4.setEdge(n3.w, n3.v, t4, r4);
    }
  });
}
function pt(e4, n3, t4) {
  let r4 = /* @__PURE__ */ new Set();
  function o5(i4) {
    var s3;
    if (e4.sources().includes(i4)) return true;
    r4.add(i4);
    for (let a5 of (s3 = e4.inEdges(i4)) != null ? s3 : []) if (!(a5.v === t4.v && a5.w === t4.w) && !r4.has(a5.v) && o5(a5.v)) return true;
    return false;
  }
  return o5(n3);
}
function Je(e4) {
  e4.graph().dummyChains = [], e4.edges().forEach((n3) => Et(e4, n3));
}
function Et(e4, n3) {
  let t4 = n3.v, r4 = e4.node(t4).rank, o5 = n3.w, i4 = e4.node(o5).rank, s3 = n3.name, a5 = e4.edge(n3), d4 = a5.labelRank;
  if (i4 === r4 + 1) return;
  e4.removeEdge(n3);
  let l4, u4, c4;
  for (c4 = 0, ++r4; r4 < i4; ++c4, ++r4) a5.points = [], u4 = { width: 0, height: 0, edgeLabel: a5, edgeObj: n3, rank: r4 }, l4 = I2(e4, "edge", u4, "_d"), r4 === d4 && (u4.width = a5.width, u4.height = a5.height, u4.dummy = "edge-label", u4.labelpos = a5.labelpos), e4.setEdge(t4, l4, { weight: a5.weight }, s3), c4 === 0 && e4.graph().dummyChains.push(l4), t4 = l4;
  e4.setEdge(t4, o5, { weight: a5.weight }, s3);
}
function Ke(e4) {
  e4.graph().dummyChains.forEach((n3) => {
    let t4 = e4.node(n3), r4 = t4.edgeLabel, o5;
    for (e4.setEdge(t4.edgeObj, r4); t4.dummy; ) o5 = e4.successors(n3)[0], e4.removeNode(n3), r4.points.push({ x: t4.x, y: t4.y }), t4.dummy === "edge-label" && (r4.x = t4.x, r4.y = t4.y, r4.width = t4.width, r4.height = t4.height), n3 = o5, t4 = e4.node(n3);
  });
}
function $2(e4) {
  let n3 = /* @__PURE__ */ new Set();
  function t4(r4) {
    let o5 = e4.node(r4);
    if (n3.has(r4)) return o5.rank;
    n3.add(r4);
    let i4 = e4.outEdges(r4), s3 = i4 ? i4.map((d4) => d4 == null ? Number.POSITIVE_INFINITY : t4(d4.w) - e4.edge(d4).minlen) : [], a5 = R2(Math.min, s3);
    return a5 === Number.POSITIVE_INFINITY && (a5 = 0), o5.rank = a5;
  }
  e4.sources().forEach(t4);
}
function A4(e4, n3) {
  return e4.node(n3.w).rank - e4.node(n3.v).rank - e4.edge(n3).minlen;
}
var ee = yt;
function yt(e4) {
  let n3 = new C4({ directed: false }), t4 = e4.nodes();
  if (t4.length === 0) throw new Error("Graph must have at least one node");
  let r4 = t4[0], o5 = e4.nodeCount();
  n3.setNode(r4, {});
  let i4, s3;
  for (; wt(n3, e4) < o5 && (i4 = Nt(n3, e4), !!i4); ) s3 = n3.hasNode(i4.v) ? A4(e4, i4) : -A4(e4, i4), Gt(n3, e4, s3);
  return n3;
}
function wt(e4, n3) {
  function t4(r4) {
    let o5 = n3.nodeEdges(r4);
    o5 && o5.forEach((i4) => {
      let s3 = i4.v, a5 = r4 === s3 ? i4.w : s3;
      !e4.hasNode(a5) && !A4(n3, i4) && (e4.setNode(a5, {}), e4.setEdge(r4, a5, {}), t4(a5));
    });
  }
  return e4.nodes().forEach(t4), e4.nodeCount();
}
function Nt(e4, n3) {
  return n3.edges().reduce((r4, o5) => {
    let i4 = Number.POSITIVE_INFINITY;
    return e4.hasNode(o5.v) !== e4.hasNode(o5.w) && (i4 = A4(n3, o5)), i4 < r4[0] ? [i4, o5] : r4;
  }, [Number.POSITIVE_INFINITY, null])[1];
}
function Gt(e4, n3, t4) {
  e4.nodes().forEach((r4) => n3.node(r4).rank += t4);
}
var { preorder: vt, postorder: kt } = z3;
var Ze = Y;
Y.initLowLimValues = ge;
Y.initCutValues = be;
Y.calcCutValue = en;
Y.leaveEdge = tn;
Y.enterEdge = rn;
Y.exchangeEdges = on;
function Y(e4) {
  e4 = Ye(e4), $2(e4);
  let n3 = ee(e4);
  ge(n3), be(n3, e4);
  let t4, r4;
  for (; t4 = tn(n3); ) r4 = rn(n3, e4, t4), on(n3, e4, t4, r4);
}
function be(e4, n3) {
  let t4 = kt(e4, e4.nodes());
  t4 = t4.slice(0, t4.length - 1), t4.forEach((r4) => xt(e4, n3, r4));
}
function xt(e4, n3, t4) {
  let o5 = e4.node(t4).parent, i4 = e4.edge(t4, o5);
  i4.cutvalue = en(e4, n3, t4);
}
function en(e4, n3, t4) {
  let o5 = e4.node(t4).parent, i4 = true, s3 = n3.edge(t4, o5), a5;
  s3 || (i4 = false, s3 = n3.edge(o5, t4)), a5 = s3.weight;
  let d4 = n3.inEdges(t4) || [], l4 = n3.outEdges(t4) || [], u4 = d4.length, c4 = u4 + l4.length;
  for (let f5 = 0; f5 < c4; f5++) {
    let h4 = f5 < u4 ? d4[f5] : l4[f5 - u4], p3 = h4.v === t4;
    if (f5 >= u4 && h4.w === t4) continue;
    let g5 = p3 ? h4.w : h4.v;
    if (g5 !== o5) {
      let y5 = p3 === i4, L2 = n3.edge(h4).weight;
      a5 += y5 ? L2 : -L2;
      let b3 = e4.edge(t4, g5);
      if (b3) {
        let E3 = b3.cutvalue;
        a5 += y5 ? -E3 : E3;
      }
    }
  }
  return a5;
}
function ge(e4, n3) {
  arguments.length < 2 && (n3 = e4.nodes()[0]), nn(e4, /* @__PURE__ */ new Set(), 1, n3);
}
function nn(e4, n3, t4, r4, o5) {
  let i4 = t4, s3 = e4.node(r4);
  n3.add(r4);
  let a5 = e4.neighbors(r4);
  return a5 && a5.forEach((d4) => {
    n3.has(d4) || (t4 = nn(e4, n3, t4, d4, r4));
  }), s3.low = i4, s3.lim = t4++, o5 ? s3.parent = o5 : delete s3.parent, t4;
}
function tn(e4) {
  return e4.edges().find((n3) => e4.edge(n3).cutvalue < 0);
}
function rn(e4, n3, t4) {
  let r4 = t4.v, o5 = t4.w;
  n3.hasEdge(r4, o5) || (r4 = t4.w, o5 = t4.v);
  let i4 = e4.node(r4), s3 = e4.node(o5), a5 = i4, d4 = false;
  return i4.lim > s3.lim && (a5 = s3, d4 = true), n3.edges().filter((u4) => d4 === Qe(e4, e4.node(u4.v), a5) && d4 !== Qe(e4, e4.node(u4.w), a5)).reduce((u4, c4) => A4(n3, c4) < A4(n3, u4) ? c4 : u4);
}
function on(e4, n3, t4, r4) {
  let o5 = t4.v, i4 = t4.w;
  e4.removeEdge(o5, i4), e4.setEdge(r4.v, r4.w, {}), ge(e4), be(e4, n3), Ot(e4, n3);
}
function Ot(e4, n3) {
  let t4 = e4.nodes().find((o5) => !e4.node(o5).parent);
  if (!t4) return;
  let r4 = vt(e4, [t4]);
  r4 = r4.slice(1), r4.forEach((o5) => {
    let s3 = e4.node(o5).parent, a5 = n3.edge(o5, s3), d4 = false;
    a5 || (a5 = n3.edge(s3, o5), d4 = true), n3.node(o5).rank = n3.node(s3).rank + (d4 ? a5.minlen : -a5.minlen);
  });
}
function Qe(e4, n3, t4) {
  return t4.low <= n3.lim && n3.lim <= t4.lim;
}
var an = _t;
function _t(e4) {
  let n3 = e4.graph().ranker;
  if (typeof n3 == "function") return n3(e4);
  switch (n3) {
    case "network-simplex":
      sn(e4);
      break;
    case "tight-tree":
      Ct(e4);
      break;
    case "longest-path":
      jt(e4);
      break;
    case "none":
      break;
    default:
      sn(e4);
  }
}
var jt = $2;
function Ct(e4) {
  $2(e4), ee(e4);
}
function sn(e4) {
  Ze(e4);
}
var dn = Tt;
function Tt(e4) {
  let n3 = Mt(e4), t4 = e4.graph();
  if (!Array.isArray(t4.dummyChains)) return;
  t4.dummyChains.forEach((o5) => {
    let i4 = e4.node(o5), s3 = i4.edgeObj, a5 = St(e4, n3, s3.v, s3.w), d4 = a5.path, l4 = a5.lca, u4 = 0, c4 = d4[u4], f5 = true;
    for (; o5 !== s3.w; ) {
      if (i4 = e4.node(o5), f5) {
        for (; (c4 = d4[u4]) !== l4 && e4.node(c4).maxRank < i4.rank; ) u4++;
        c4 === l4 && (f5 = false);
      }
      if (!f5) {
        for (; u4 < d4.length - 1 && e4.node(d4[u4 + 1]).minRank <= i4.rank; ) u4++;
        c4 = d4[u4];
      }
      c4 !== void 0 && e4.setParent(o5, c4), o5 = e4.successors(o5)[0];
    }
  });
}
function St(e4, n3, t4, r4) {
  let o5 = [], i4 = [], s3 = Math.min(n3.get(t4).low, n3.get(r4).low), a5 = Math.max(n3.get(t4).lim, n3.get(r4).lim), d4;
  d4 = t4;
  do
    d4 = e4.parent(d4), o5.push(d4);
  while (d4 && (n3.get(d4).low > s3 || a5 > n3.get(d4).lim));
  let l4 = d4, u4 = r4;
  for (; (u4 = e4.parent(u4)) !== l4; ) i4.push(u4);
  return { path: o5.concat(i4.reverse()), lca: l4 };
}
function Mt(e4) {
  let n3 = /* @__PURE__ */ new Map(), t4 = 0;
  function r4(o5) {
    let i4 = t4;
    e4.children(o5).forEach(r4), n3.set(o5, { low: i4, lim: t4++ });
  }
  return e4.children(V2).forEach(r4), n3;
}
function ln(e4) {
  let n3 = I2(e4, "root", {}, "_root"), t4 = Rt(e4), r4 = Array.from(t4.values()), o5 = R2(Math.max, r4) - 1, i4 = 2 * o5 + 1;
  e4.graph().nestingRoot = n3, e4.edges().forEach((a5) => e4.edge(a5).minlen *= i4);
  let s3 = It(e4) + 1;
  e4.children(V2).forEach((a5) => {
    un(e4, n3, i4, s3, o5, t4, a5);
  }), e4.graph().nodeRankFactor = i4;
}
function un(e4, n3, t4, r4, o5, i4, s3) {
  var c4;
  let a5 = e4.children(s3);
  if (!a5.length) {
    s3 !== n3 && e4.setEdge(n3, s3, { weight: 0, minlen: t4 });
    return;
  }
  let d4 = se(e4, "_bt"), l4 = se(e4, "_bb"), u4 = e4.node(s3);
  e4.setParent(d4, s3), u4.borderTop = d4, e4.setParent(l4, s3), u4.borderBottom = l4, a5.forEach((f5) => {
    var b3;
    un(e4, n3, t4, r4, o5, i4, f5);
    let h4 = e4.node(f5), p3 = h4.borderTop ? h4.borderTop : f5, g5 = h4.borderBottom ? h4.borderBottom : f5, y5 = h4.borderTop ? r4 : 2 * r4, L2 = p3 !== g5 ? 1 : o5 - ((b3 = i4.get(s3)) != null ? b3 : 0) + 1;
    e4.setEdge(d4, p3, { weight: y5, minlen: L2, nestingEdge: true }), e4.setEdge(g5, l4, { weight: y5, minlen: L2, nestingEdge: true });
  }), e4.parent(s3) || e4.setEdge(n3, d4, { weight: 0, minlen: o5 + ((c4 = i4.get(s3)) != null ? c4 : 0) });
}
function Rt(e4) {
  let n3 = /* @__PURE__ */ new Map();
  function t4(r4, o5) {
    let i4 = e4.children(r4);
    i4 && i4.length && i4.forEach((s3) => t4(s3, o5 + 1)), n3.set(r4, o5);
  }
  return e4.children(V2).forEach((r4) => t4(r4, 1)), n3;
}
function It(e4) {
  return e4.edges().reduce((n3, t4) => n3 + e4.edge(t4).weight, 0);
}
function cn(e4) {
  let n3 = e4.graph();
  e4.removeNode(n3.nestingRoot), delete n3.nestingRoot, e4.edges().forEach((t4) => {
    e4.edge(t4).nestingEdge && e4.removeEdge(t4);
  });
}
var hn = Ft;
function Ft(e4) {
  function n3(t4) {
    let r4 = e4.children(t4), o5 = e4.node(t4);
    if (r4.length && r4.forEach(n3), o5 && Object.hasOwn(o5, "minRank")) {
      o5.borderLeft = [], o5.borderRight = [];
      for (let i4 = o5.minRank, s3 = o5.maxRank + 1; i4 < s3; ++i4) fn(e4, "borderLeft", "_bl", t4, o5, i4), fn(e4, "borderRight", "_br", t4, o5, i4);
    }
  }
  e4.children(V2).forEach(n3);
}
function fn(e4, n3, t4, r4, o5, i4) {
  let s3 = { width: 0, height: 0, rank: i4, borderType: n3 }, a5 = o5[n3][i4 - 1], d4 = I2(e4, "border", s3, t4);
  o5[n3][i4] = d4, e4.setParent(d4, r4), a5 && e4.setEdge(a5, d4, { weight: 1 });
}
function gn(e4) {
  var t4;
  let n3 = (t4 = e4.graph().rankdir) == null ? void 0 : t4.toLowerCase();
  (n3 === "lr" || n3 === "rl") && mn(e4);
}
function pn(e4) {
  var t4;
  let n3 = (t4 = e4.graph().rankdir) == null ? void 0 : t4.toLowerCase();
  (n3 === "bt" || n3 === "rl") && Dt(e4), (n3 === "lr" || n3 === "rl") && (At(e4), mn(e4));
}
function mn(e4) {
  e4.nodes().forEach((n3) => bn(e4.node(n3))), e4.edges().forEach((n3) => bn(e4.edge(n3)));
}
function bn(e4) {
  let n3 = e4.width;
  e4.width = e4.height, e4.height = n3;
}
function Dt(e4) {
  e4.nodes().forEach((n3) => pe(e4.node(n3))), e4.edges().forEach((n3) => {
    var r4;
    let t4 = e4.edge(n3);
    (r4 = t4.points) == null || r4.forEach(pe), Object.hasOwn(t4, "y") && pe(t4);
  });
}
function pe(e4) {
  e4.y = -e4.y;
}
function At(e4) {
  e4.nodes().forEach((n3) => me2(e4.node(n3))), e4.edges().forEach((n3) => {
    var r4;
    let t4 = e4.edge(n3);
    (r4 = t4.points) == null || r4.forEach(me2), Object.hasOwn(t4, "x") && me2(t4);
  });
}
function me2(e4) {
  let n3 = e4.x;
  e4.x = e4.y, e4.y = n3;
}
function Ee(e4, n3 = null) {
  let t4 = /* @__PURE__ */ new Set(), r4 = e4.nodes().filter((u4) => !e4.children(u4).length), o5 = r4.map((u4) => e4.node(u4).rank), i4 = R2(Math.max, o5), s3 = D2(i4 + 1).map(() => []);
  function a5(u4) {
    if (t4.has(u4)) return;
    t4.add(u4);
    let c4 = e4.node(u4);
    s3[c4.rank].push(u4);
    let f5 = e4.successors(u4);
    f5 && [...f5].sort((p3, g5) => l4(p3, g5)).forEach(a5);
  }
  r4.sort((u4, c4) => e4.node(u4).rank - e4.node(c4).rank).forEach(a5);
  function l4(u4, c4) {
    let f5 = e4.node(u4), h4 = e4.node(c4);
    return Z2(n3, f5, h4);
  }
  return s3;
}
function Le(e4, n3) {
  let t4 = 0;
  for (let r4 = 1; r4 < n3.length; ++r4) t4 += Yt(e4, n3[r4 - 1], n3[r4]);
  return t4;
}
function Yt(e4, n3, t4) {
  let r4 = /* @__PURE__ */ new Map();
  t4.forEach((l4, u4) => r4.set(l4, u4));
  let o5 = n3.flatMap((l4) => {
    let u4 = e4.outEdges(l4);
    return u4 ? u4.map((c4) => ({ pos: r4.get(c4.w), weight: e4.edge(c4).weight })).sort((c4, f5) => c4.pos - f5.pos) : [];
  }), i4 = 1;
  for (; i4 < t4.length; ) i4 <<= 1;
  let s3 = 2 * i4 - 1;
  i4 -= 1;
  let a5 = new Array(s3).fill(0), d4 = 0;
  return o5.forEach((l4) => {
    let u4 = l4.pos + i4;
    a5[u4] += l4.weight;
    let c4 = 0;
    for (; u4 > 0; ) u4 % 2 && (c4 += a5[u4 + 1]), u4 = u4 - 1 >> 1, a5[u4] += l4.weight;
    d4 += l4.weight * c4;
  }), d4;
}
function ye(e4, n3 = []) {
  return n3.map((t4) => {
    let r4 = e4.inEdges(t4);
    if (!r4 || !r4.length) return { v: t4 };
    {
      let o5 = r4.reduce((i4, s3) => {
        let a5 = e4.edge(s3), d4 = e4.node(s3.v);
        return { sum: i4.sum + a5.weight * d4.order, weight: i4.weight + a5.weight };
      }, { sum: 0, weight: 0 });
      return { v: t4, barycenter: o5.sum / o5.weight, weight: o5.weight };
    }
  });
}
function we(e4, n3) {
  let t4 = /* @__PURE__ */ new Map();
  e4.forEach((o5, i4) => {
    let s3 = { indegree: 0, in: [], out: [], vs: [o5.v], i: i4 };
    o5.barycenter !== void 0 && (s3.barycenter = o5.barycenter, s3.weight = o5.weight), t4.set(o5.v, s3);
  }), n3.edges().forEach((o5) => {
    let i4 = t4.get(o5.v), s3 = t4.get(o5.w);
    i4 !== void 0 && s3 !== void 0 && (s3.indegree++, i4.out.push(s3));
  });
  let r4 = Array.from(t4.values()).filter((o5) => !o5.indegree);
  return Wt(r4);
}
function Wt(e4) {
  let n3 = [];
  function t4(o5) {
    return (i4) => {
      i4.merged || (i4.barycenter === void 0 || o5.barycenter === void 0 || i4.barycenter >= o5.barycenter) && Bt(o5, i4);
    };
  }
  function r4(o5) {
    return (i4) => {
      i4.in.push(o5), --i4.indegree === 0 && e4.push(i4);
    };
  }
  for (; e4.length; ) {
    let o5 = e4.pop();
    n3.push(o5), o5.in.reverse().forEach(t4(o5)), o5.out.forEach(r4(o5));
  }
  return n3.filter((o5) => !o5.merged).map((o5) => W(o5, ["vs", "i", "barycenter", "weight"]));
}
function Bt(e4, n3) {
  let t4 = 0, r4 = 0;
  e4.weight && (t4 += e4.barycenter * e4.weight, r4 += e4.weight), n3.weight && (t4 += n3.barycenter * n3.weight, r4 += n3.weight), e4.vs = n3.vs.concat(e4.vs), e4.barycenter = t4 / r4, e4.weight = r4, e4.i = Math.min(n3.i, e4.i), n3.merged = true;
}
function Ne(e4, n3, t4, r4, o5) {
  let i4 = /* @__PURE__ */ Object.create(null), s3 = null, a5 = null, d4 = o5;
  typeof n3 == "boolean" ? (d4 = n3, i4 = /* @__PURE__ */ Object.create(null)) : n3 && (i4 = n3, s3 = t4 != null ? t4 : null, a5 = r4 != null ? r4 : null);
  let l4 = ze(e4, (L2) => Object.hasOwn(L2, "barycenter")), u4 = l4.lhs, c4 = l4.rhs.sort((L2, b3) => b3.i - L2.i), f5 = [], h4 = 0, p3 = 0, g5 = 0;
  u4.sort(Xt(a5, s3, !!d4));
  for (let [L2, b3] of Object.entries(i4)) {
    let E3 = u4.findIndex((m5) => m5.vs[0] === L2);
    u4.splice(E3 + 1, 0, b3);
  }
  g5 = En(f5, c4, g5), u4.forEach((L2) => {
    g5 += L2.vs.length, f5.push(L2.vs), h4 += L2.barycenter * L2.weight, p3 += L2.weight, g5 = En(f5, c4, g5);
  });
  let y5 = { vs: f5.flat(1) };
  return p3 && (y5.barycenter = h4 / p3, y5.weight = p3), y5;
}
function En(e4, n3, t4) {
  let r4;
  for (; n3.length && (r4 = n3[n3.length - 1]).i <= t4; ) n3.pop(), e4.push(r4.vs), t4++;
  return t4;
}
function Xt(e4, n3, t4) {
  return (r4, o5) => {
    if (r4.barycenter < o5.barycenter) return -1;
    if (r4.barycenter > o5.barycenter) return 1;
    if (e4 && (typeof r4.vs[0] == "string" || typeof o5.vs[0] == "string")) {
      let i4 = e4.node(r4.vs[0]), s3 = e4.node(o5.vs[0]), a5 = Z2(n3, i4, s3);
      if (a5 !== 0) return a5;
    }
    return t4 ? o5.i - r4.i : r4.i - o5.i;
  };
}
function ne(e4, n3, t4, r4, o5) {
  var y5, L2, b3, E3, m5, N2, _5, j5, k4, T4, M2;
  let i4 = null, s3 = o5;
  typeof r4 == "boolean" ? (s3 = r4, i4 = null) : r4 !== void 0 && (i4 = r4);
  let a5 = e4.children(n3), d4 = e4.node(n3), l4 = d4 ? d4.borderLeft : void 0, u4 = d4 ? d4.borderRight : void 0, c4 = /* @__PURE__ */ new Map();
  l4 && (a5 = a5.filter((G2) => G2 !== l4 && G2 !== u4));
  let f5 = ye(e4, a5);
  f5.forEach((G2) => {
    if (e4.children(G2.v).length) {
      let x5 = ne(e4, G2.v, t4, i4, s3);
      c4.set(G2.v, x5), Object.hasOwn(x5, "barycenter") && Ht(G2, x5);
    }
  });
  let h4 = we(f5, t4);
  zt(h4, c4);
  let p3 = /* @__PURE__ */ Object.create(null);
  for (let G2 = 0; G2 < h4.length; G2++) for (let x5 = G2 + 1; x5 < h4.length; x5++) if (!(!h4[G2] || !h4[x5] || !((y5 = h4[G2]) != null && y5.barycenter) || !((L2 = h4[x5]) != null && L2.barycenter)) && ((b3 = h4[G2]) == null ? void 0 : b3.barycenter) === h4[x5].barycenter) {
    let S5 = (m5 = (E3 = h4[G2]) == null ? void 0 : E3.vs[0]) != null ? m5 : "", v4 = (_5 = (N2 = h4[x5]) == null ? void 0 : N2.vs[0]) != null ? _5 : "", w4 = e4.node(S5), O4 = e4.node(v4);
    if (w4.dummy === "edge" && O4.dummy === "edge" && ((j5 = w4.edgeObj) == null ? void 0 : j5.v) === ((k4 = O4.edgeObj) == null ? void 0 : k4.v) && ((T4 = w4.edgeObj) == null ? void 0 : T4.w) === ((M2 = O4.edgeObj) == null ? void 0 : M2.w)) if (w4.edgeLabel.reversed) {
      p3[v4] = h4[G2], h4.splice(G2, 1), G2--;
      break;
    } else p3[S5] || (p3[S5] = h4[x5], h4.splice(x5, 1), x5--);
  }
  let g5 = Ne(h4, p3, i4, e4, s3);
  if (l4 && u4) {
    g5.vs = [l4, g5.vs, u4].flat(1);
    let G2 = e4.predecessors(l4);
    if (G2 && G2.length) {
      let x5 = e4.node(G2[0]), S5 = e4.predecessors(u4), v4 = e4.node(S5[0]);
      Object.hasOwn(g5, "barycenter") || (g5.barycenter = 0, g5.weight = 0), g5.barycenter = (g5.barycenter * g5.weight + x5.order + v4.order) / (g5.weight + 2), g5.weight += 2;
    }
  }
  return g5;
}
function zt(e4, n3) {
  e4.forEach((t4) => {
    t4.vs = t4.vs.flatMap((r4) => {
      let o5 = n3.get(r4);
      return o5 ? o5.vs : r4;
    });
  });
}
function Ht(e4, n3) {
  e4.barycenter !== void 0 ? (e4.barycenter = (e4.barycenter * e4.weight + n3.barycenter * n3.weight) / (e4.weight + n3.weight), e4.weight += n3.weight) : (e4.barycenter = n3.barycenter, e4.weight = n3.weight);
}
function Ge(e4, n3, t4, r4) {
  r4 || (r4 = e4.nodes());
  let o5 = qt(e4), i4 = new C4({ compound: true }).setGraph({ root: o5 }).setDefaultNodeLabel((s3) => e4.node(s3));
  return r4.forEach((s3) => {
    let a5 = e4.node(s3), d4 = e4.parent(s3);
    if (a5.rank === n3 || a5.minRank <= n3 && n3 <= a5.maxRank) {
      i4.setNode(s3), i4.setParent(s3, d4 || o5);
      let l4 = e4[t4](s3);
      l4 && l4.forEach((u4) => {
        let c4 = u4.v === s3 ? u4.w : u4.v, f5 = i4.edge(c4, s3), h4 = f5 !== void 0 ? f5.weight : 0;
        i4.setEdge(c4, s3, { weight: e4.edge(u4).weight + h4 });
      }), Object.hasOwn(a5, "minRank") && i4.setNode(s3, { borderLeft: a5.borderLeft[n3], borderRight: a5.borderRight[n3] });
    }
  }), i4;
}
function qt(e4) {
  let n3;
  for (; e4.hasNode(n3 = q3("_root")); ) ;
  return n3;
}
function ve(e4, n3, t4) {
  let r4 = /* @__PURE__ */ new Map(), o5;
  t4.forEach((i4) => {
    let s3 = e4.parent(i4), a5, d4;
    for (; s3; ) {
      if (a5 = e4.parent(s3), a5 ? (d4 = r4.get(a5), r4.set(a5, s3)) : (d4 = o5, o5 = s3), d4 && d4 !== s3) {
        n3.setEdge(d4, s3);
        return;
      }
      s3 = a5;
    }
  });
}
function te(e4, n3 = {}, t4 = null) {
  if (typeof n3.customOrder == "function") {
    n3.customOrder(e4, te);
    return;
  }
  let r4 = ae(e4), o5 = Ln(e4, D2(1, r4 + 1), "inEdges"), i4 = Ln(e4, D2(r4, -1, -1), "outEdges"), s3 = Ee(e4, t4);
  if (yn(e4, s3), n3.disableOptimalOrderHeuristic) return;
  let a5 = Number.POSITIVE_INFINITY, d4, l4 = n3.constraints || [];
  for (let u4 = 0, c4 = 0; c4 < 4; ++u4, ++c4) {
    $t(u4 % 2 ? o5 : i4, u4 % 4 >= 2, l4, t4), s3 = P5(e4);
    let f5 = Le(e4, s3);
    f5 < a5 ? (c4 = 0, d4 = Object.assign({}, s3), a5 = f5) : f5 === a5 && (d4 = structuredClone(s3));
  }
  yn(e4, d4);
}
function Ln(e4, n3, t4) {
  let r4 = /* @__PURE__ */ new Map(), o5 = (i4, s3) => {
    r4.has(i4) || r4.set(i4, []), r4.get(i4).push(s3);
  };
  for (let i4 of e4.nodes()) {
    let s3 = e4.node(i4);
    if (typeof s3.rank == "number" && o5(s3.rank, i4), typeof s3.minRank == "number" && typeof s3.maxRank == "number") for (let a5 = s3.minRank; a5 <= s3.maxRank; a5++) a5 !== s3.rank && o5(a5, i4);
  }
  return n3.map(function(i4) {
    return Ge(e4, i4, t4, r4.get(i4) || []);
  });
}
function $t(e4, n3, t4, r4) {
  let o5 = new C4();
  e4.forEach(function(i4) {
    t4.forEach((d4) => o5.setEdge(d4.left, d4.right));
    let s3 = i4.graph().root, a5 = ne(i4, s3, o5, r4, n3);
    a5.vs.forEach((d4, l4) => i4.node(d4).order = l4), ve(i4, o5, a5.vs);
  });
}
function yn(e4, n3) {
  Object.values(n3).forEach((t4) => t4.forEach((r4, o5) => e4.node(r4).order = o5));
}
function Ut(e4, n3) {
  let t4 = /* @__PURE__ */ Object.create(null);
  function r4(o5, i4) {
    let s3 = 0, a5 = 0, d4 = o5.length, l4 = i4[i4.length - 1];
    return i4.forEach((u4, c4) => {
      let f5 = Kt(e4, u4), h4 = f5 ? e4.node(f5).order : d4;
      (f5 || u4 === l4) && (i4.slice(a5, c4 + 1).forEach((p3) => {
        let g5 = e4.predecessors(p3);
        g5 && g5.forEach((y5) => {
          let L2 = e4.node(y5), b3 = L2.order;
          (b3 < s3 || h4 < b3) && !(L2.dummy && e4.node(p3).dummy) && Nn(t4, y5, p3);
        });
      }), a5 = c4 + 1, s3 = h4);
    }), i4;
  }
  return n3.length && n3.reduce(r4), t4;
}
function Jt(e4, n3) {
  let t4 = /* @__PURE__ */ Object.create(null);
  function r4(a5) {
    var d4;
    return ((d4 = e4.node(a5)) == null ? void 0 : d4.dummy) === "border";
  }
  if (!e4.nodes().some(r4)) return t4;
  function i4(a5, d4, l4, u4, c4) {
    D2(d4, l4).forEach((f5) => {
      let h4 = a5[f5];
      if (h4 !== void 0 && e4.node(h4).dummy) {
        let p3 = e4.predecessors(h4);
        p3 && p3.forEach((g5) => {
          if (g5 === void 0) return;
          let y5 = e4.node(g5);
          y5.dummy && (y5.order < u4 || y5.order > c4) && Nn(t4, g5, h4);
        });
      }
    });
  }
  function s3(a5, d4) {
    let l4 = -1, u4 = -1, c4 = 0;
    return d4.forEach((f5, h4) => {
      if (r4(f5)) {
        let p3 = e4.predecessors(f5);
        if (p3 && p3.length) {
          let g5 = p3[0];
          if (g5 === void 0) return;
          u4 = e4.node(g5).order, i4(d4, c4, h4, l4, u4), c4 = h4, l4 = u4;
        }
      }
      i4(d4, c4, d4.length, u4, a5.length);
    }), d4;
  }
  return n3.length && n3.reduce(s3), t4;
}
function Kt(e4, n3) {
  if (e4.node(n3).dummy) {
    let t4 = e4.predecessors(n3);
    if (t4) return t4.find((r4) => e4.node(r4).dummy);
  }
}
function Nn(e4, n3, t4) {
  if (n3 > t4) {
    let o5 = n3;
    n3 = t4, t4 = o5;
  }
  let r4 = Object.hasOwn(e4, n3) ? e4[n3] : void 0;
  r4 || (r4 = /* @__PURE__ */ Object.create(null), Object.defineProperty(e4, n3, { value: r4, writable: true, enumerable: true, configurable: true })), r4[t4] = true;
}
function Qt(e4, n3, t4) {
  if (n3 > t4) {
    let o5 = n3;
    n3 = t4, t4 = o5;
  }
  let r4 = Object.hasOwn(e4, n3) ? e4[n3] : void 0;
  return r4 !== void 0 && Object.hasOwn(r4, t4);
}
function Zt(e4, n3, t4, r4, o5) {
  let i4 = /* @__PURE__ */ Object.create(null), s3 = /* @__PURE__ */ Object.create(null), a5 = /* @__PURE__ */ new Map();
  return n3.forEach((d4) => {
    d4.forEach((l4, u4) => {
      i4[l4] = l4, s3[l4] = l4, a5.set(l4, u4);
    });
  }), n3.forEach((d4) => {
    let l4 = -1, u4 = -1, c4 = false, f5 = d4, h4 = d4.findIndex((p3) => (o5 == null ? void 0 : o5.includes(p3)) || wn(p3, e4, o5));
    h4 > 0 && (f5 = [d4[h4], ...d4.slice(0, h4), ...d4.slice(h4 + 1)], c4 = true), f5.forEach((p3) => {
      let g5 = r4(p3);
      if (g5 && g5.length) {
        o5 != null && o5.includes(p3) && (g5 = g5.filter((b3) => wn(b3, e4, o5)));
        let y5 = g5.sort((b3, E3) => {
          let m5 = a5.get(b3), N2 = a5.get(E3);
          return (m5 !== void 0 ? m5 : 0) - (N2 !== void 0 ? N2 : 0);
        }), L2 = (y5.length - 1) / 2;
        for (let b3 = Math.floor(L2), E3 = Math.ceil(L2); b3 <= E3; ++b3) {
          let m5 = y5[b3];
          if (m5 === void 0) continue;
          let N2 = a5.get(m5);
          if (N2 !== void 0 && s3[p3] === p3 && l4 < N2 && N2 !== u4 && !Qt(t4, p3, m5)) {
            let _5 = i4[m5];
            _5 !== void 0 && (s3[m5] = p3, s3[p3] = i4[p3] = _5, l4 = N2, c4 && (l4 = -1, u4 = N2, c4 = false));
          }
        }
      }
    });
  }), { root: i4, align: s3 };
}
function er(e4, n3, t4, r4, o5 = false) {
  let i4 = /* @__PURE__ */ Object.create(null), s3 = nr(e4, n3, t4, o5), a5 = o5 ? "borderLeft" : "borderRight";
  function d4(h4, p3) {
    let g5 = s3.nodes().slice(), y5 = /* @__PURE__ */ new Set(), L2 = g5.pop();
    for (; L2; ) {
      if (y5.has(L2)) h4(L2);
      else {
        y5.add(L2), g5.push(L2);
        for (let b3 of p3(L2)) g5.push(b3);
      }
      L2 = g5.pop();
    }
  }
  function l4(h4) {
    let p3 = s3.inEdges(h4);
    p3 ? i4[h4] = p3.reduce((g5, y5) => {
      var E3;
      let L2 = (E3 = i4[y5.v]) != null ? E3 : 0, b3 = s3.edge(y5);
      return Math.max(g5, L2 + (b3 !== void 0 ? b3 : 0));
    }, 0) : i4[h4] = 0;
  }
  function u4(h4) {
    let p3 = s3.outEdges(h4), g5 = Number.POSITIVE_INFINITY;
    p3 && (g5 = p3.reduce((L2, b3) => {
      let E3 = i4[b3.w], m5 = s3.edge(b3);
      return Math.min(L2, (E3 !== void 0 ? E3 : 0) - (m5 !== void 0 ? m5 : 0));
    }, Number.POSITIVE_INFINITY));
    let y5 = e4.node(h4);
    g5 !== Number.POSITIVE_INFINITY && y5.borderType !== a5 && (i4[h4] = Math.max(i4[h4] !== void 0 ? i4[h4] : 0, g5));
  }
  function c4(h4) {
    return s3.predecessors(h4) || [];
  }
  function f5(h4) {
    return s3.successors(h4) || [];
  }
  return d4(l4, c4), d4(u4, f5), Object.keys(r4).forEach((h4) => {
    var g5;
    let p3 = Object.hasOwn(t4, h4) ? t4[h4] : void 0;
    p3 !== void 0 && (i4[h4] = (g5 = i4[p3]) != null ? g5 : 0);
  }), i4;
}
function nr(e4, n3, t4, r4) {
  let o5 = new C4(), i4 = e4.graph(), s3 = ir(i4.nodesep, i4.edgesep, r4);
  return n3.forEach((a5) => {
    let d4;
    a5.forEach((l4) => {
      let u4 = Object.hasOwn(t4, l4) ? t4[l4] : void 0;
      if (u4 !== void 0) {
        if (o5.setNode(u4), d4 !== void 0) {
          let c4 = Object.hasOwn(t4, d4) ? t4[d4] : void 0;
          if (c4 !== void 0) {
            let f5 = o5.edge(c4, u4);
            o5.setEdge(c4, u4, Math.max(s3(e4, l4, d4), f5 || 0));
          }
        }
        d4 = l4;
      }
    });
  }), o5;
}
function tr(e4, n3) {
  return Object.values(n3).reduce((t4, r4) => {
    let o5 = Number.NEGATIVE_INFINITY, i4 = Number.POSITIVE_INFINITY;
    Object.entries(r4).forEach(([a5, d4]) => {
      let l4 = sr(e4, a5) / 2;
      o5 = Math.max(d4 + l4, o5), i4 = Math.min(d4 - l4, i4);
    });
    let s3 = o5 - i4;
    return s3 < t4[0] && (t4 = [s3, r4]), t4;
  }, [Number.POSITIVE_INFINITY, null])[1];
}
function rr(e4, n3) {
  let t4 = Object.values(n3), r4 = R2(Math.min, t4), o5 = R2(Math.max, t4);
  ["u", "d"].forEach((i4) => {
    ["l", "r"].forEach((s3) => {
      let a5 = i4 + s3, d4 = e4[a5];
      if (!d4 || d4 === n3) return;
      let l4 = Object.values(d4), u4 = r4 - R2(Math.min, l4);
      s3 !== "l" && (u4 = o5 - R2(Math.max, l4)), u4 && (e4[a5] = B3(d4, (c4) => c4 + u4));
    });
  });
}
function or(e4, n3 = void 0) {
  let t4 = e4.ul;
  return t4 ? B3(t4, (r4, o5) => {
    var s3, a5;
    if (n3) {
      let d4 = n3.toLowerCase(), l4 = e4[d4];
      if (l4 && Object.hasOwn(l4, o5) && l4[o5] !== void 0) return l4[o5];
    }
    let i4 = Object.values(e4).map((d4) => {
      let l4 = Object.hasOwn(d4, o5) ? d4[o5] : void 0;
      return l4 !== void 0 ? l4 : 0;
    }).sort((d4, l4) => d4 - l4);
    return (((s3 = i4[1]) != null ? s3 : 0) + ((a5 = i4[2]) != null ? a5 : 0)) / 2;
  }) : /* @__PURE__ */ Object.create(null);
}
function Gn(e4, n3) {
  let t4 = P5(e4), r4 = Object.assign(Ut(e4, t4), Jt(e4, t4)), o5 = {}, i4;
  ["u", "d"].forEach((a5) => {
    i4 = a5 === "u" ? t4 : Object.values(t4).reverse(), ["l", "r"].forEach((d4) => {
      d4 === "r" && (i4 = i4.map((f5) => Object.values(f5).reverse()));
      let u4 = Zt(e4, i4, r4, (f5) => (a5 === "u" ? e4.predecessors(f5) : e4.successors(f5)) || [], n3), c4 = er(e4, i4, u4.root, u4.align, d4 === "r");
      d4 === "r" && (c4 = B3(c4, (f5) => -f5)), o5[a5 + d4] = c4;
    });
  });
  let s3 = tr(e4, o5);
  return rr(o5, s3), or(o5, e4.graph().align);
}
function ir(e4, n3, t4) {
  return (r4, o5, i4) => {
    let s3 = r4.node(o5), a5 = r4.node(i4), d4 = 0, l4;
    if (d4 += s3.width / 2, Object.hasOwn(s3, "labelpos")) switch (s3.labelpos.toLowerCase()) {
      case "l":
        l4 = -s3.width / 2;
        break;
      case "r":
        l4 = s3.width / 2;
        break;
    }
    if (l4 && (d4 += t4 ? l4 : -l4), l4 = void 0, d4 += (s3.dummy ? n3 : e4) / 2, d4 += (a5.dummy ? n3 : e4) / 2, d4 += a5.width / 2, Object.hasOwn(a5, "labelpos")) switch (a5.labelpos.toLowerCase()) {
      case "l":
        l4 = a5.width / 2;
        break;
      case "r":
        l4 = -a5.width / 2;
        break;
    }
    return l4 && (d4 += t4 ? l4 : -l4), d4;
  };
}
function sr(e4, n3) {
  return e4.node(n3).width;
}
function wn(e4, n3, t4) {
  var s3;
  if (!t4) return false;
  let r4 = (s3 = n3.node(e4)) == null ? void 0 : s3.edgeObj;
  if (!r4 || n3.node(e4).edgeLabel.reversed) return false;
  let o5 = t4.indexOf(r4 == null ? void 0 : r4.v), i4 = t4.indexOf(r4 == null ? void 0 : r4.w);
  return o5 !== -1 && i4 !== -1 && o5 === (i4 + 1) % t4.length || o5 === (i4 - 1) % t4.length;
}
function vn(e4, n3) {
  e4 = Q2(e4), ar(e4), Object.entries(Gn(e4, n3)).forEach(([t4, r4]) => e4.node(t4).x = r4);
}
function ar(e4) {
  let n3 = P5(e4), t4 = e4.graph(), r4 = t4.ranksep, o5 = t4.rankalign, i4 = 0;
  n3.forEach((s3) => {
    let a5 = s3.reduce((d4, l4) => {
      var c4;
      let u4 = (c4 = e4.node(l4).height) != null ? c4 : 0;
      return d4 > u4 ? d4 : u4;
    }, 0);
    s3.forEach((d4) => {
      let l4 = e4.node(d4);
      o5 === "top" ? l4.y = i4 + l4.height / 2 : o5 === "bottom" ? l4.y = i4 + a5 - l4.height / 2 : l4.y = i4 + a5 / 2;
    }), i4 += a5 + r4;
  });
}
var kn = /* @__PURE__ */ new WeakMap();
function Oe(e4, n3 = {}) {
  return Sn(e4, H2, n3), e4;
}
function xn(e4, n3, t4) {
  let r4 = n3;
  for (; r4 !== void 0; ) {
    let o5 = e4.parent(r4);
    if (o5 === t4) return r4;
    r4 = o5;
  }
}
function Sn(e4, n3, t4) {
  var L2;
  let r4 = e4.nodes().filter((b3) => e4.children(b3).length), o5 = /* @__PURE__ */ new Map();
  r4.forEach((b3) => {
    let E3 = e4.node(b3);
    if (E3 && E3.rankdir) {
      let m5 = new C4({ multigraph: true, compound: true });
      m5.setGraph({ rankdir: E3.rankdir });
      let N2 = e4.children(b3);
      N2.forEach((v4) => {
        let w4 = { ...e4.node(v4) };
        m5.setNode(v4, w4);
        let O4 = e4.parent(v4);
        O4 && O4 !== b3 && N2.includes(O4) && m5.setParent(v4, O4);
      });
      let _5 = /* @__PURE__ */ new Set();
      e4.edges().forEach((v4) => {
        let w4 = xn(e4, v4.v, b3), O4 = xn(e4, v4.w, b3);
        if (w4 === v4.v && O4 === v4.w) m5.setEdge(v4, { ...e4.edge(v4) });
        else if (w4 && O4 && w4 !== O4) {
          let je = `${w4}\0${O4}`;
          _5.has(je) || (_5.add(je), m5.setEdge(w4, O4, { ...e4.edge(v4) }));
        }
      }), Sn(m5, n3, t4);
      let j5 = Tn(m5);
      _n(j5, n3, t4, null), jn(m5, j5);
      let k4 = 1 / 0, T4 = 1 / 0, M2 = -1 / 0, G2 = -1 / 0;
      m5.nodes().forEach((v4) => {
        if (v4 === b3) return;
        let w4 = m5.node(v4);
        w4 && typeof w4.x == "number" && typeof w4.y == "number" && typeof w4.width == "number" && typeof w4.height == "number" && (k4 = Math.min(k4, w4.x - w4.width / 2), M2 = Math.max(M2, w4.x + w4.width / 2), T4 = Math.min(T4, w4.y - w4.height / 2), G2 = Math.max(G2, w4.y + w4.height / 2));
      }), (!isFinite(k4) || !isFinite(T4) || !isFinite(M2) || !isFinite(G2)) && (k4 = T4 = 0, M2 = G2 = 0);
      let x5 = M2 - k4, S5 = G2 - T4;
      o5.set(b3, { minX: k4, minY: T4, maxX: M2, maxY: G2, width: x5, height: S5, offsetX: k4, offsetY: T4 }), E3._dagreClusterSubgraph = m5;
    }
  });
  let i4 = [], s3 = (b3) => {
    let E3 = [], m5 = (e4.children(b3) || []).filter((N2) => N2 !== b3);
    for (; m5.length > 0; ) {
      let N2 = m5.shift();
      E3.push(N2), (e4.children(N2) || []).filter((_5) => _5 !== N2).forEach((_5) => m5.push(_5));
    }
    return E3;
  }, a5 = /* @__PURE__ */ new Map();
  r4.forEach((b3) => {
    let E3 = e4.node(b3);
    E3 && E3.rankdir && o5.has(b3) && a5.set(b3, (e4.children(b3) || []).filter((m5) => m5 !== b3));
  });
  let d4 = new Set([...a5.values()].flat()), l4 = /* @__PURE__ */ new Map();
  a5.forEach((b3, E3) => {
    d4.has(E3) || l4.set(E3, s3(E3));
  });
  let u4 = new Set([...l4.values()].flat()), c4 = (b3) => {
    for (let [E3, m5] of l4) if (m5.includes(b3)) return E3;
    return b3;
  }, f5 = [];
  e4.edges().forEach((b3) => {
    (u4.has(b3.v) || u4.has(b3.w)) && f5.push({ edge: b3, label: e4.edge(b3) });
  });
  let h4 = /* @__PURE__ */ new Map();
  u4.forEach((b3) => {
    let E3 = e4.parent(b3);
    h4.set(b3, typeof E3 == "string" ? E3 : void 0);
  }), l4.forEach((b3, E3) => {
    let m5 = e4.node(E3), N2 = [];
    b3.forEach((k4) => {
      let T4 = e4.node(k4);
      T4 && (N2.push({ id: k4, node: T4, parent: h4.get(k4) }), e4.removeNode(k4));
    });
    let _5 = f5.filter(({ edge: k4 }) => b3.includes(k4.v) || b3.includes(k4.w)), j5 = o5.get(E3);
    m5 && (i4.push({ clusterId: E3, subgraph: m5._dagreClusterSubgraph, bounds: j5, children: b3, removedNodes: N2, removedEdges: _5 }), m5.width = j5.width, m5.height = j5.height);
  });
  let p3 = /* @__PURE__ */ new Set();
  f5.forEach(({ edge: b3, label: E3 }) => {
    let m5 = c4(b3.v), N2 = c4(b3.w);
    if (m5 !== N2 && e4.hasNode(m5) && e4.hasNode(N2)) {
      let _5 = `${m5}\0${N2}`;
      !p3.has(_5) && !e4.hasEdge(m5, N2) && (p3.add(_5), e4.setEdge(m5, N2, { ...E3, width: 0, height: 0 }));
    }
  });
  let g5 = Tn(e4), y5 = _n(g5, n3, t4, (L2 = kn.get(e4)) != null ? L2 : null);
  kn.set(e4, y5), jn(e4, g5), p3.forEach((b3) => {
    let E3 = b3.indexOf("\0"), m5 = b3.slice(0, E3), N2 = b3.slice(E3 + 1);
    e4.hasEdge(m5, N2) && e4.removeEdge(m5, N2);
  }), i4.forEach(({ clusterId: b3, subgraph: E3, bounds: m5, removedNodes: N2, removedEdges: _5 }) => {
    var x5, S5;
    let j5 = e4.node(b3), k4 = (x5 = j5 == null ? void 0 : j5.x) != null ? x5 : 0, T4 = (S5 = j5 == null ? void 0 : j5.y) != null ? S5 : 0, M2 = (m5.minX + m5.maxX) / 2, G2 = (m5.minY + m5.maxY) / 2;
    N2.forEach(({ id: v4, node: w4, parent: O4 }) => {
      e4.setNode(v4, w4), O4 !== void 0 && e4.setParent(v4, O4);
    }), _5.forEach(({ edge: v4, label: w4 }) => {
      e4.setEdge(v4, w4);
    }), E3.nodes().forEach((v4) => {
      if (v4 === b3) return;
      let w4 = E3.node(v4), O4 = e4.node(v4);
      O4 && w4 && typeof w4.x == "number" && typeof w4.y == "number" && (O4.x = k4 + (w4.x - M2), O4.y = T4 + (w4.y - G2));
    }), On(e4, E3, k4 - M2, T4 - G2), delete j5._dagreClusterSubgraph;
  }), r4.forEach((b3) => {
    var N2, _5;
    let E3 = e4.node(b3), m5 = o5.get(b3);
    if (E3 && E3.rankdir && E3._dagreClusterSubgraph && m5) {
      let j5 = E3._dagreClusterSubgraph, k4 = (N2 = E3.x) != null ? N2 : 0, T4 = (_5 = E3.y) != null ? _5 : 0, M2 = (m5.minX + m5.maxX) / 2, G2 = (m5.minY + m5.maxY) / 2;
      j5.nodes().forEach((x5) => {
        if (x5 === b3) return;
        let S5 = j5.node(x5), v4 = e4.node(x5);
        if (v4 && S5 && typeof S5.x == "number" && typeof S5.y == "number") {
          let w4 = S5.x - M2, O4 = S5.y - G2;
          v4.x = k4 + w4, v4.y = T4 + O4;
        }
      }), On(e4, j5, k4 - M2, T4 - G2), delete E3._dagreClusterSubgraph;
    }
  });
}
function On(e4, n3, t4, r4) {
  n3.edges().forEach((o5) => {
    if (!e4.hasEdge(o5)) return;
    let i4 = n3.edge(o5), s3 = e4.edge(o5);
    s3.points = i4.points.map((a5) => ({ x: a5.x + t4, y: a5.y + r4 })), Object.hasOwn(i4, "x") && (s3.x = i4.x + t4, s3.y = i4.y + r4);
  });
}
function _n(e4, n3, t4, r4 = null) {
  var d4, l4;
  let o5 = (t4 == null ? void 0 : t4.useDynamic) !== false, i4 = o5 && (d4 = r4 == null ? void 0 : r4.graph) != null ? d4 : null, s3 = o5 && (l4 = r4 == null ? void 0 : r4.rawNodes) != null ? l4 : null;
  n3("    makeSpaceForEdgeLabels", () => gr(e4)), n3("    removeSelfEdges", () => vr(e4)), n3("    acyclic", () => $e(e4, i4)), n3("    nestingGraph.run", () => ln(e4)), n3("    rank", () => an(Q2(e4))), n3("    injectEdgeLabelProxies", () => pr(e4)), n3("    removeEmptyRanks", () => Be(e4)), n3("    nestingGraph.cleanup", () => cn(e4)), n3("    normalizeRanks", () => We(e4)), n3("    assignRankMinMax", () => mr(e4)), n3("    removeEdgeLabelProxies", () => Er(e4)), n3("    normalize.run", () => Je(e4)), n3("    parentDummyChains", () => dn(e4)), n3("    addBorderSegments", () => hn(e4)), n3("    order", () => te(e4, t4, s3)), n3("    insertSelfEdges", () => kr(e4)), n3("    adjustCoordinateSystem", () => gn(e4)), n3("    position", () => vn(e4, t4.corePath)), n3("    positionSelfEdges", () => xr(e4));
  let a5 = Object.assign(/* @__PURE__ */ Object.create(null), JSON.parse(JSON.stringify(e4._nodes)));
  return n3("    removeBorderNodes", () => Gr(e4)), n3("    normalize.undo", () => Ke(e4)), n3("    fixupEdgeLabelCoords", () => wr(e4)), n3("    undoCoordinateSystem", () => pn(e4)), n3("    translateGraph", () => Lr(e4)), n3("    assignNodeIntersects", () => yr(e4)), n3("    reversePoints", () => Nr(e4)), n3("    acyclic.undo", () => Ue(e4)), { graph: e4, rawNodes: a5 };
}
function jn(e4, n3) {
  e4.nodes().forEach((t4) => {
    let r4 = e4.node(t4), o5 = n3.node(t4);
    r4 && (r4.x = o5.x, r4.y = o5.y, r4.order = o5.order, r4.rank = o5.rank, n3.children(t4).length && (r4.width = o5.width, r4.height = o5.height));
  }), e4.edges().forEach((t4) => {
    let r4 = e4.edge(t4), o5 = n3.edge(t4);
    r4.points = o5.points, Object.hasOwn(o5, "x") && (r4.x = o5.x, r4.y = o5.y);
  }), e4.graph().width = n3.graph().width, e4.graph().height = n3.graph().height;
}
var dr = ["nodesep", "edgesep", "ranksep", "marginx", "marginy"];
var lr = { ranksep: 50, edgesep: 20, nodesep: 50, rankdir: "TB", rankalign: "center" };
var ur = ["acyclicer", "ranker", "rankdir", "align", "rankalign"];
var cr = ["width", "height", "rank"];
var Cn = { width: 0, height: 0 };
var fr = ["minlen", "weight", "width", "height", "labeloffset"];
var hr2 = { minlen: 1, weight: 1, width: 0, height: 0, labeloffset: 10, labelpos: "r" };
var br = ["labelpos"];
function Tn(e4) {
  let n3 = new C4({ multigraph: true, compound: true }), t4 = xe(e4.graph());
  return n3.setGraph(Object.assign({}, lr, ke(t4, dr), W(t4, ur))), e4.nodes().forEach((r4) => {
    let o5 = xe(e4.node(r4)), i4 = ke(o5, cr);
    Object.keys(Cn).forEach((a5) => {
      i4[a5] === void 0 && (i4[a5] = Cn[a5]);
    }), n3.setNode(r4, i4);
    let s3 = e4.parent(r4);
    s3 !== void 0 && n3.setParent(r4, s3);
  }), e4.edges().forEach((r4) => {
    let o5 = xe(e4.edge(r4));
    n3.setEdge(r4, Object.assign({}, hr2, ke(o5, fr), W(o5, br)));
  }), n3;
}
function gr(e4) {
  let n3 = e4.graph();
  n3.ranksep /= 2, e4.edges().forEach((t4) => {
    var o5;
    let r4 = e4.edge(t4);
    r4.minlen *= 2, ((o5 = r4.labelpos) != null ? o5 : "r").toLowerCase() !== "c" && (n3.rankdir === "TB" || n3.rankdir === "BT" ? r4.width += r4.labeloffset : r4.height += r4.labeloffset);
  });
}
function pr(e4) {
  e4.edges().forEach((n3) => {
    let t4 = e4.edge(n3);
    if (t4.width && t4.height) {
      let r4 = e4.node(n3.v), i4 = { rank: (e4.node(n3.w).rank - r4.rank) / 2 + r4.rank, e: n3 };
      I2(e4, "edge-proxy", i4, "_ep");
    }
  });
}
function mr(e4) {
  let n3 = 0;
  e4.nodes().forEach((t4) => {
    let r4 = e4.node(t4);
    r4.borderTop && (r4.minRank = e4.node(r4.borderTop).rank, r4.maxRank = e4.node(r4.borderBottom).rank, n3 = Math.max(n3, r4.maxRank));
  }), e4.graph().maxRank = n3;
}
function Er(e4) {
  e4.nodes().forEach((n3) => {
    let t4 = e4.node(n3);
    if (t4.dummy === "edge-proxy") {
      let r4 = t4;
      e4.edge(r4.e).labelRank = t4.rank, e4.removeNode(n3);
    }
  });
}
function Lr(e4) {
  let n3 = Number.POSITIVE_INFINITY, t4 = 0, r4 = Number.POSITIVE_INFINITY, o5 = 0, i4 = e4.graph(), s3 = i4.marginx || 0, a5 = i4.marginy || 0;
  function d4(l4) {
    let u4 = l4.x, c4 = l4.y, f5 = l4.width, h4 = l4.height;
    n3 = Math.min(n3, u4 - f5 / 2), t4 = Math.max(t4, u4 + f5 / 2), r4 = Math.min(r4, c4 - h4 / 2), o5 = Math.max(o5, c4 + h4 / 2);
  }
  e4.nodes().forEach((l4) => d4(e4.node(l4))), e4.edges().forEach((l4) => {
    let u4 = e4.edge(l4);
    Object.hasOwn(u4, "x") && d4(u4);
  }), n3 -= s3, r4 -= a5, e4.nodes().forEach((l4) => {
    let u4 = e4.node(l4);
    u4.x -= n3, u4.y -= r4;
  }), e4.edges().forEach((l4) => {
    let u4 = e4.edge(l4);
    u4.points.forEach((c4) => {
      c4.x -= n3, c4.y -= r4;
    }), Object.hasOwn(u4, "x") && (u4.x -= n3), Object.hasOwn(u4, "y") && (u4.y -= r4);
  }), i4.width = t4 - n3 + s3, i4.height = o5 - r4 + a5;
}
function yr(e4) {
  e4.edges().forEach((n3) => {
    if (n3.v === n3.w) return;
    let t4 = e4.edge(n3), r4 = e4.node(n3.v), o5 = e4.node(n3.w), i4, s3;
    t4.points ? (i4 = t4.points[0], s3 = t4.points[t4.points.length - 1]) : (t4.points = [], i4 = o5, s3 = r4), t4.points.unshift(ie(r4, i4)), t4.points.push(ie(o5, s3));
  });
}
function wr(e4) {
  e4.edges().forEach((n3) => {
    let t4 = e4.edge(n3);
    if (Object.hasOwn(t4, "x")) switch ((t4.labelpos === "l" || t4.labelpos === "r") && (t4.width -= t4.labeloffset), t4.labelpos) {
      case "l":
        t4.x -= t4.width / 2 + t4.labeloffset;
        break;
      case "r":
        t4.x += t4.width / 2 + t4.labeloffset;
        break;
    }
  });
}
function Nr(e4) {
  e4.edges().forEach((n3) => {
    let t4 = e4.edge(n3);
    t4.reversed && t4.points.reverse();
  });
}
function Gr(e4) {
  e4.nodes().forEach((n3) => {
    if (e4.children(n3).length) {
      let t4 = e4.node(n3), r4 = e4.node(t4.borderTop), o5 = e4.node(t4.borderBottom), i4 = e4.node(t4.borderLeft[t4.borderLeft.length - 1]), s3 = e4.node(t4.borderRight[t4.borderRight.length - 1]);
      t4.width = Math.abs(s3.x - i4.x), t4.height = Math.abs(o5.y - r4.y), t4.x = i4.x + t4.width / 2, t4.y = r4.y + t4.height / 2;
    }
  }), e4.nodes().forEach((n3) => {
    e4.node(n3).dummy === "border" && e4.removeNode(n3);
  });
}
function vr(e4) {
  e4.edges().forEach((n3) => {
    if (n3.v === n3.w) {
      let t4 = e4.node(n3.v);
      t4.selfEdges || (t4.selfEdges = []), t4.selfEdges.push({ e: n3, label: e4.edge(n3) }), e4.removeEdge(n3);
    }
  });
}
function kr(e4) {
  P5(e4).forEach((t4) => {
    let r4 = 0;
    t4.forEach((o5, i4) => {
      let s3 = e4.node(o5);
      typeof s3.rank != "number" && (s3.rank = 0), s3.order = i4 + r4, (s3.selfEdges || []).forEach((a5) => {
        I2(e4, "selfedge", { width: a5.label.width, height: a5.label.height, rank: s3.rank, order: i4 + ++r4, e: a5.e, edgeLabel: a5.label }, "_se"), (!Array.isArray(a5.label.points) || a5.label.points.length !== 7) && (a5.label.points = [{ x: 0, y: -10 }, { x: 0, y: -10 }, { x: 0, y: 0 }, { x: 0, y: 10 }, { x: 0, y: 10 }, { x: 0, y: 0 }, { x: 0, y: 0 }]);
      }), delete s3.selfEdges;
    });
  });
}
function xr(e4) {
  e4.nodes().forEach((n3) => {
    let t4 = e4.node(n3), r4 = (o5) => typeof o5 == "number" && isFinite(o5);
    if (t4.dummy === "selfedge") {
      let o5 = t4, i4 = e4.node(o5.e.v), s3 = r4(i4 == null ? void 0 : i4.x) ? i4.x : 0, a5 = r4(i4 == null ? void 0 : i4.y) ? i4.y : 0, d4 = r4(i4 == null ? void 0 : i4.width) ? i4.width : 0, l4 = r4(i4 == null ? void 0 : i4.height) ? i4.height : 0, u4 = r4(t4.x) ? t4.x : s3, c4 = r4(t4.y) ? t4.y : a5, f5 = d4 / 2, h4 = l4 / 2;
      o5.edgeLabel.points = [{ x: u4 + f5, y: c4 - h4 }, { x: u4 + f5, y: c4 - h4 }, { x: u4, y: c4 }, { x: u4 - f5, y: c4 + h4 }, { x: u4 - f5, y: c4 + h4 }, { x: u4, y: c4 }, { x: u4, y: c4 }], o5.edgeLabel.x = u4, o5.edgeLabel.y = c4, e4.setEdge(o5.e, o5.edgeLabel), e4.removeNode(n3);
    } else t4 && Array.isArray(t4.selfEdges) && t4.selfEdges.forEach((o5) => {
      if (!Array.isArray(o5.label.points) || o5.label.points.length !== 7) {
        let i4 = r4(t4.x) ? t4.x : 0, s3 = r4(t4.y) ? t4.y : 0, a5 = r4(t4.width) ? t4.width : 0, d4 = r4(t4.height) ? t4.height : 0, l4 = a5 / 2, u4 = d4 / 2;
        o5.label.points = [{ x: i4 + l4, y: s3 - u4 }, { x: i4 + l4, y: s3 - u4 }, { x: i4, y: s3 }, { x: i4 - l4, y: s3 + u4 }, { x: i4 - l4, y: s3 + u4 }, { x: i4, y: s3 }, { x: i4, y: s3 }];
      }
    });
  });
}
function ke(e4, n3) {
  return B3(W(e4, n3), Number);
}
function xe(e4) {
  let n3 = /* @__PURE__ */ Object.create(null);
  return e4 && Object.entries(e4).forEach(([t4, r4]) => {
    typeof t4 == "string" && (t4 = t4.toLowerCase()), n3[t4] = r4;
  }), n3;
}

// src/tasks/Graph.tsx
var [WIDTH, HEIGHT, MARGIN] = [220, 84, 24];
var MOST3 = 150;
function arrange(tasks) {
  const graph = new C4();
  graph.setGraph({ rankdir: "LR", nodesep: 18, ranksep: 56, marginx: MARGIN, marginy: MARGIN });
  for (const { ref } of tasks) graph.setNode(ref, { width: WIDTH, height: HEIGHT });
  const pairs = tasks.flatMap((task) => task.needs.filter((needed) => graph.hasNode(needed)).map((needed) => ({ needed, task })));
  for (const { needed, task } of pairs) graph.setEdge(needed, task.ref, {});
  Oe(graph);
  const places = new Map(tasks.map(({ ref }) => [ref, { x: graph.node(ref).x ?? 0, y: graph.node(ref).y ?? 0 }]));
  const edges = pairs.map(({ needed, task }) => {
    const side = (ref, sign) => ({ x: (places.get(ref)?.x ?? 0) + sign * WIDTH / 2, y: places.get(ref)?.y ?? 0 });
    const between = (graph.edge(needed, task.ref).points ?? []).slice(1, -1).filter((_5, index) => index % 2 === 1);
    const points = [side(needed, 1), ...between.flatMap(({ x: x5, y: y5 }) => [{ x: x5 - WIDTH / 2, y: y5 }, { x: x5 + WIDTH / 2, y: y5 }]), side(task.ref, -1)];
    const curve = (to, index) => {
      const from = points[index - 1];
      return from ? `C${(from.x + to.x) / 2} ${from.y} ${(from.x + to.x) / 2 - 8} ${to.y} ${to.x - 1} ${to.y}` : `M${to.x} ${to.y}`;
    };
    return { path: points.map(curve).join(""), isMet: !task.blocked_by.includes(needed) };
  });
  return { size: { x: graph.graph().width ?? 0, y: graph.graph().height ?? 0 }, places, edges };
}
function Graph({ tasks }) {
  const needed = new Set(tasks.flatMap(({ needs }) => needs));
  const joined = tasks.filter(({ ref, needs }) => needed.has(ref) || needs.length > 0);
  const shown = joined.slice(0, MOST3);
  const { size, places, edges } = A2(() => arrange(shown), [JSON.stringify(shown.map((it2) => [it2.ref, it2.needs, it2.blocked_by]))]);
  if (shown.length === 0) {
    return /* @__PURE__ */ a4(Empty, { icon: Network, title: "No task needs another", children: /* @__PURE__ */ a4("p", { children: "Once one does, the order of the work is drawn here." }) });
  }
  return /* @__PURE__ */ a4("div", { class: "scrolls canvas", children: [
    joined.length > MOST3 && /* @__PURE__ */ a4("p", { class: "banner", children: [
      "The first ",
      MOST3,
      " are drawn."
    ] }),
    /* @__PURE__ */ a4("div", { class: "graph", style: { width: `${size.x}px`, height: `${size.y}px` }, children: [
      /* @__PURE__ */ a4("svg", { width: size.x, height: size.y, "aria-hidden": "true", children: [
        /* @__PURE__ */ a4("marker", { id: "arrow", viewBox: "0 0 8 8", refX: "7", refY: "4", markerWidth: "6", markerHeight: "6", orient: "auto", children: /* @__PURE__ */ a4("path", { d: "M1 1 7 4 1 7Z" }) }),
        edges.map(({ path, isMet }) => /* @__PURE__ */ a4("path", { class: isMet ? "edge met" : "edge", d: path, "marker-end": "url(#arrow)" }, path))
      ] }),
      /* @__PURE__ */ a4("ul", { class: "nodes", "aria-label": "Dependencies", children: shown.map((task) => {
        const { x: x5, y: y5 } = places.get(task.ref) ?? { x: 0, y: 0 };
        return /* @__PURE__ */ a4("li", { style: { left: `${x5 - WIDTH / 2}px`, top: `${y5 - HEIGHT / 2}px`, width: `${WIDTH}px`, height: `${HEIGHT}px` }, children: [
          /* @__PURE__ */ a4(Card, { task, isBrief: true }),
          task.needs.length > 0 && /* @__PURE__ */ a4("span", { class: "unseen", children: [
            "Needs ",
            task.needs.join(", ")
          ] })
        ] }, task.ref);
      }) })
    ] })
  ] });
}

// src/tasks/NewTask.tsx
function NewTask({ place: { board, members } }) {
  const [action, attempt2] = [useAction(), A2(() => crypto.randomUUID(), [])];
  const submit = (event) => {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const text2 = (name) => form.get(name);
    const list2 = (name, separator) => text2(name).split(separator).filter((item) => item.trim());
    const body = { title: text2("title"), goal: text2("goal"), acceptance: list2("acceptance", /\n/), needs: list2("needs", /[\s,]/), assignees: list2("assignee", /,/) };
    action.run(async () => {
      const { task } = await answer(api.POST("/v1/boards/{board}/tasks", { params: { path: { board: board.name }, header: once(attempt2, body) }, body }));
      toast.value = { text: `Made ${task.ref}` };
      closeDialog();
    });
  };
  return /* @__PURE__ */ a4(Dialog, { title: "New task", children: /* @__PURE__ */ a4("form", { class: "stack", onSubmit: submit, children: [
    /* @__PURE__ */ a4("label", { class: "labelled", children: [
      "Title",
      /* @__PURE__ */ a4("input", { class: "field", name: "title", required: true, autoFocus: true, autoComplete: "off" })
    ] }),
    /* @__PURE__ */ a4("label", { class: "labelled", children: [
      "Goal",
      /* @__PURE__ */ a4("textarea", { class: "field", name: "goal" })
    ] }),
    /* @__PURE__ */ a4("label", { class: "labelled", children: [
      "Accepted when",
      /* @__PURE__ */ a4("textarea", { class: "field", name: "acceptance", placeholder: "One criterion on each line" })
    ] }),
    /* @__PURE__ */ a4("div", { class: "row pair", children: [
      /* @__PURE__ */ a4("label", { class: "labelled grow", children: [
        "Needs",
        /* @__PURE__ */ a4("input", { class: "field", name: "needs", placeholder: "T-1, T-2", pattern: "[\\s,]*([Tt]-?\\d+[\\s,]*)*", title: "Tasks, such as T-1, T-2", autoComplete: "off" })
      ] }),
      /* @__PURE__ */ a4("label", { class: "labelled grow", children: [
        "Assign to",
        /* @__PURE__ */ a4("select", { class: "field", name: "assignee", children: [
          /* @__PURE__ */ a4("option", { value: "", children: "Anybody" }),
          members.data.value?.agents.map(({ name }) => /* @__PURE__ */ a4("option", { children: name }, name))
        ] })
      ] })
    ] }),
    /* @__PURE__ */ a4(Problem, { of: action.problem }),
    /* @__PURE__ */ a4("div", { class: "actions", children: /* @__PURE__ */ a4("button", { class: "button primary", children: "Make the task" }) })
  ] }) });
}

// src/tasks/Tasks.tsx
var IN_A_COLUMN = 200;
function Column({ title, tasks, more }) {
  return /* @__PURE__ */ a4("section", { class: "column", "aria-label": title, children: [
    /* @__PURE__ */ a4("h2", { children: [
      title,
      " ",
      /* @__PURE__ */ a4("span", { class: "muted", children: [
        tasks.length,
        more && "+"
      ] })
    ] }),
    /* @__PURE__ */ a4("ul", { class: "cards", children: tasks.map((task) => /* @__PURE__ */ a4("li", { children: /* @__PURE__ */ a4(Card, { task }) }, task.ref)) })
  ] });
}
function Tasks({ place }) {
  const { name, archived } = place.board;
  const lists = [
    ["Open", useTasks(name, { state: "open", limit: IN_A_COLUMN })],
    ["Active", useTasks(name, { state: "active", limit: IN_A_COLUMN })],
    ["To accept", useTasks(name, { state: "reported", limit: IN_A_COLUMN })],
    ["Accepted", useTasks(name, { state: "accepted", newest: true, limit: 30 })],
    ["Cancelled", useTasks(name, { state: "cancelled", newest: true, limit: 30 })]
  ];
  const [isGraph, isLoaded] = [route.value.query.get("view") === "graph", lists.every(([, { data }]) => data.value)];
  const all = new Map(lists.flatMap(([, { data }]) => data.value?.tasks ?? []).map((task) => [task.ref, task]));
  const columns = lists.filter(([title, { data }]) => title !== "Cancelled" || data.value?.tasks.length);
  return /* @__PURE__ */ a4($, { children: [
    /* @__PURE__ */ a4("div", { class: "toolbar", children: [
      /* @__PURE__ */ a4("nav", { class: "segments grow", "aria-label": "View", children: [
        /* @__PURE__ */ a4("a", { href: here({ view: void 0 }), "aria-current": !isGraph, children: [
          /* @__PURE__ */ a4(Columns3, {}),
          " Columns"
        ] }),
        /* @__PURE__ */ a4("a", { href: here({ view: "graph" }), "aria-current": isGraph, children: [
          /* @__PURE__ */ a4(Network, {}),
          " Dependencies"
        ] })
      ] }),
      !archived && /* @__PURE__ */ a4("button", { type: "button", class: "button", onClick: () => dialog.value = /* @__PURE__ */ a4(NewTask, { place }), children: [
        /* @__PURE__ */ a4(Plus, {}),
        " New task"
      ] })
    ] }),
    !isLoaded ? /* @__PURE__ */ a4(Problem, { of: lists[0][1].problem.value }) : all.size === 0 ? /* @__PURE__ */ a4(Empty, { icon: ListChecks, title: "No tasks yet", children: /* @__PURE__ */ a4("p", { children: "A task says what is to be done and how you will know. An agent claims it and reports; you accept." }) }) : isGraph ? /* @__PURE__ */ a4(Graph, { tasks: [...all.values()] }) : /* @__PURE__ */ a4("div", { class: "scrolls canvas columns", children: columns.map(([title, { data }]) => /* @__PURE__ */ a4(Column, { title, tasks: data.value?.tasks.toSorted((a5, b3) => Number(b3.ready) - Number(a5.ready)) ?? [], more: !!data.value?.more }, title)) })
  ] });
}

// src/shell/BoardScreen.tsx
var TABS = [
  { part: "", label: "Conversation", Icon: MessagesSquare },
  { part: "tasks", label: "Tasks", Icon: ListChecks },
  { part: "members", label: "Who is here", Icon: Users }
];
function Tab({ place, part, item }) {
  if (part === "tasks") return item ? /* @__PURE__ */ a4(TaskPage, { place, task: item }, item) : /* @__PURE__ */ a4(Tasks, { place });
  if (part === "members") return /* @__PURE__ */ a4(Members, { place });
  return /* @__PURE__ */ a4(Conversation, { place, target: numberIn(item) });
}
function OneBoard({ board, path: [section = "", item] }) {
  const [place, { name, paused, archived }] = [usePlace(board), board];
  const part = section === "messages" ? "" : section;
  if (!TABS.some((tab) => tab.part === part)) return /* @__PURE__ */ a4(NotFound, {});
  const setPaused = () => {
    const request = api.PATCH("/v1/boards/{board}", { params: { path: { board: name } }, body: { paused: !paused } });
    void attempt(() => answer(request).then(boards.refresh));
  };
  return /* @__PURE__ */ a4($, { children: [
    /* @__PURE__ */ a4(Header, { title: name, children: [
      /* @__PURE__ */ a4("p", { class: "grow clipped muted", children: board.title }),
      /* @__PURE__ */ a4("nav", { class: "segments tabs", "aria-label": "Board", children: TABS.map(({ part: own, label, Icon: Icon2 }) => /* @__PURE__ */ a4("a", { class: `tab-${own}`, href: href(own ? ["boards", name, own] : ["boards", name]), "aria-current": own === part, children: [
        /* @__PURE__ */ a4(Icon2, {}),
        " ",
        label
      ] }, own)) }),
      !archived && /* @__PURE__ */ a4("div", { class: "row", children: [
        /* @__PURE__ */ a4("button", { type: "button", class: "button", "aria-label": paused ? "Resume the board" : "Pause the board", onClick: setPaused, children: [
          paused ? /* @__PURE__ */ a4(Play, {}) : /* @__PURE__ */ a4(Pause, {}),
          " ",
          /* @__PURE__ */ a4("span", { class: "wide-only", children: paused ? "Resume" : "Pause" })
        ] }),
        /* @__PURE__ */ a4("button", { type: "button", class: "button", "aria-label": "Invite", onClick: () => dialog.value = /* @__PURE__ */ a4(Invite, { board }), children: [
          /* @__PURE__ */ a4(UserPlus, {}),
          " ",
          /* @__PURE__ */ a4("span", { class: "wide-only", children: "Invite" })
        ] })
      ] })
    ] }),
    /* @__PURE__ */ a4("div", { role: "status", children: (archived || paused) && /* @__PURE__ */ a4("p", { class: "banner", children: [
      archived ? /* @__PURE__ */ a4(Archive, {}) : /* @__PURE__ */ a4(Pause, {}),
      archived ? "This board is archived. It can be read, but not changed." : "This board is paused. Messages are kept, and wake no agent until you resume it."
    ] }) }),
    /* @__PURE__ */ a4(Tab, { place, part, item })
  ] });
}
function BoardScreen({ path: [name, ...rest] }) {
  const board = boards.data.value?.find((known) => known.name === name?.toLowerCase());
  return board ? /* @__PURE__ */ a4(OneBoard, { board, path: rest }, board.name) : /* @__PURE__ */ a4(NotFound, {});
}

// src/shell/App.tsx
var SCREENS = /* @__PURE__ */ new Map([
  ["", Start],
  ["needs-you", NeedsYou],
  ["devices", Devices],
  ["boards", BoardScreen]
]);
function Start() {
  const items = attention.data.value ?? (attention.problem.value && []);
  const latest = boards.data.value?.filter((board2) => !board2.archived).toSorted((a5, b3) => b3.active_at.localeCompare(a5.active_at));
  const board = latest?.find(({ joined }) => joined) ?? latest?.[0];
  y2(() => {
    if (items && board) replace2(href(items.length ? ["needs-you"] : ["boards", board.name]));
  });
  return board ? null : /* @__PURE__ */ a4(Welcome, {});
}
function Notices() {
  useSignalEffect(() => {
    const timer = toast.value && setTimeout(() => toast.value = void 0, toast.value.isProblem ? 8e3 : 2500);
    return () => clearTimeout(timer);
  });
  return /* @__PURE__ */ a4($, { children: [
    /* @__PURE__ */ a4("div", { class: "toasts", role: "status", children: toast.value && /* @__PURE__ */ a4("p", { class: "toast", children: [
      toast.value.isProblem ? /* @__PURE__ */ a4(CircleExclamationPoint, { class: "bad" }) : /* @__PURE__ */ a4(CircleCheck, { class: "good" }),
      toast.value.text
    ] }) }),
    /* @__PURE__ */ a4("div", { class: "unseen", "aria-live": "polite", children: announcement })
  ] });
}
function App() {
  const [first = "", ...path] = route.value.path;
  const Shown = SCREENS.get(first) ?? NotFound;
  const isReady = me.data.value && boards.data.value && bookmarks.data.value;
  y2(closeDialog, [route.value]);
  return /* @__PURE__ */ a4("div", { class: "app", children: [
    /* @__PURE__ */ a4("button", { type: "button", class: "skip button", onClick: () => document.querySelector("main")?.focus(), children: "Skip to the content" }),
    isReady && /* @__PURE__ */ a4(Sidebar, {}),
    /* @__PURE__ */ a4("main", { tabIndex: -1, children: [
      /* @__PURE__ */ a4("div", { role: "alert", children: connection.value === "lost" && /* @__PURE__ */ a4("p", { class: "banner", children: [
        /* @__PURE__ */ a4(WifiOff, {}),
        " The server is not answering. Your draft is kept, and this page catches up when it is back."
      ] }) }),
      isReady && /* @__PURE__ */ a4(Shown, { path })
    ] }),
    dialog.value,
    /* @__PURE__ */ a4(Notices, {})
  ] });
}

// src/shell/SignIn.tsx
var WRONG_KEY = new Refusal("unauthorized", "That key does not work here.", "It may be mistyped, expired or revoked.");
async function signIn(pasted) {
  const key = /aboard_\w+/.exec(pasted)?.[0];
  if (!key) throw WRONG_KEY;
  await signInWithKey(key).catch((cause) => {
    throw Refusal.from(cause).code === "unauthorized" ? WRONG_KEY : cause;
  });
  location.reload();
}
function SignIn({ hadSession: hadSession2, linkProblem }) {
  const [key, action] = [useSignal(""), useAction()];
  y2(() => {
    document.title = "Sign in \xB7 aboard";
  }, []);
  const submit = (event) => {
    event.preventDefault();
    action.run(() => signIn(key.value));
  };
  return /* @__PURE__ */ a4("main", { class: "sign-in", children: /* @__PURE__ */ a4("form", { class: "stack", onSubmit: submit, children: [
    /* @__PURE__ */ a4("img", { src: "/assets/icon.svg", alt: "", width: 40, height: 40 }),
    /* @__PURE__ */ a4("h1", { children: "Sign in to aboard" }),
    /* @__PURE__ */ a4("p", { class: "muted", children: [
      hadSession2 && "This browser\u2019s session has ended. ",
      "Run ",
      /* @__PURE__ */ a4("code", { children: "aboard open" }),
      " in a terminal, or paste an access key."
    ] }),
    /* @__PURE__ */ a4("label", { class: "labelled", children: [
      "Access key",
      /* @__PURE__ */ a4(
        "input",
        {
          class: "field",
          type: "password",
          required: true,
          autoFocus: true,
          autoComplete: "off",
          placeholder: "aboard_key_\u2026",
          onInput: ({ currentTarget }) => key.value = currentTarget.value
        }
      )
    ] }),
    /* @__PURE__ */ a4(Problem, { of: action.problem ?? linkProblem }),
    /* @__PURE__ */ a4("button", { class: "button primary", children: "Sign in" }),
    /* @__PURE__ */ a4("p", { class: "muted small", children: [
      /* @__PURE__ */ a4("code", { children: "aboard keys create NAME" }),
      " makes a key. This browser does not keep it, and revoking it signs the browser out."
    ] })
  ] }) });
}

// src/main.tsx
x3(() => {
  document.documentElement.dataset.theme = theme.value;
});
addEventListener("storage", ({ key }) => {
  if (key === SECRET || key === null) location.reload();
});
addEventListener("hashchange", () => {
  if (route.value.query.has("code")) location.reload();
});
function start() {
  follow();
  const stopWaiting = connection.subscribe((state) => {
    if (state === "opening") return;
    stopWaiting();
    for (const live of [me, boards, bookmarks, attention]) live.start();
  });
  notifyOfNeeds();
  const refresh = () => [boards, bookmarks, attention].forEach((live) => live.refresh());
  setInterval(() => {
    if (connection.value === "live") refresh();
  }, 6e4);
  addEventListener("focus", refresh);
}
var problem;
var code2 = route.value.query.get("code");
if (code2 !== null) {
  replace2(here({ code: void 0 }));
  await signInWithLink(code2).catch((cause) => problem = Refusal.from(cause));
}
var hadSession = localStorage.getItem(SECRET) !== null;
if (hadSession) start();
else isSignedOut.value = true;
x3(() => {
  J(isSignedOut.value ? /* @__PURE__ */ a4(SignIn, { hadSession, linkProblem: problem }) : /* @__PURE__ */ a4(App, {}), document.body);
});
