package io.graphflux.files.internal.cell;

/** A cell's text, as a view that its table reuses, so that a cell costs no object. */
public final class Cell {
  private char[] chars = {};
  private int start;
  private int end;

  public Cell view(char[] buffer, int from, int to) {
    chars = buffer;
    start = from;
    end = to;
    return this;
  }

  public Cell view(String text) {
    return view(text.toCharArray(), 0, text.length());
  }

  public char[] chars() {
    return chars;
  }

  public int start() {
    return start;
  }

  public int end() {
    return end;
  }

  public int length() {
    return end - start;
  }

  public boolean isEmpty() {
    return start == end;
  }

  @Override
  public String toString() {
    return new String(chars, start, end - start);
  }
}
