package io.millrace.it.support

import scala.collection.JavaConverters._
import scala.collection.mutable

import org.apache.xbean.asm9.{ClassReader, Handle, Type}
import org.apache.xbean.asm9.Opcodes._
import org.apache.xbean.asm9.tree._

/** Resolves what a class file refers to, as the JVM would, but all at once and running nothing. */
final class Linker(loader: ClassLoader) {
  private val classes = mutable.Map.empty[String, Option[ClassNode]]

  def faultsOf(name: String): Seq[String] = {
    val node = find(name).get
    val uses = node.methods.asScala.flatMap(_.instructions.toArray).flatMap(faultsOfUse)
    val parents = parentsOf(node).flatMap(missingClass)
    (parents ++ uses ++ unimplemented(node)).distinct.map(fault => s"$name: $fault")
  }

  private def faultsOfUse(instruction: AbstractInsnNode): Seq[String] = instruction match {
    case call: MethodInsnNode =>
      missingMember(call.owner, call.name, call.desc, call.getOpcode == INVOKESTATIC) ++
        find(call.owner).filter(owner => has(owner.access, ACC_INTERFACE) != call.itf).map {
          owner => s"${owner.name} changed between class and interface"
        }
    case field: FieldInsnNode =>
      val static = field.getOpcode == GETSTATIC || field.getOpcode == PUTSTATIC
      missingMember(field.owner, field.name, field.desc, static)
    case lambda: InvokeDynamicInsnNode =>
      lambda.bsmArgs.toSeq.collect { case handle: Handle => handle }.flatMap { handle =>
        missingMember(handle.getOwner, handle.getName, handle.getDesc, isStatic(handle))
      }
    case cast: TypeInsnNode => missingClass(cast.desc)
    case constant: LdcInsnNode =>
      Seq(constant.cst).collect { case named: Type => named.getInternalName }.flatMap(missingClass)
    case _ => Nil
  }

  private def missingClass(name: String): Seq[String] =
    if (isTheJvms(name) || find(name).nonEmpty) Nil else Seq(s"no class $name")

  /** Under `--jars` our classes have a loader of their own, so package access is not enough. */
  private def missingMember(owner: String, name: String, desc: String, static: Boolean) = {
    val owners = if (name == "<init>") lineage(owner).take(1) else lineage(owner)
    val found = owners.exists { node =>
      val members = node.methods.asScala.map(method => (method.name, method.desc, method.access)) ++
        node.fields.asScala.map(field => (field.name, field.desc, field.access))
      members.collect { case (`name`, `desc`, access) => access }.exists { access =>
        has(access, ACC_STATIC) == static &&
        (has(access, ACC_PUBLIC | ACC_PROTECTED) || node.name.startsWith("io/millrace/"))
      }
    }
    if (found || isTheJvms(owner)) Nil else Seq(s"no member $owner.$name$desc")
  }

  private def unimplemented(node: ClassNode): Seq[String] = {
    val (wanted, provided) =
      lineage(node.name).flatMap(_.methods.asScala).partition(m => has(m.access, ACC_ABSTRACT))
    val missing =
      wanted.map(m => m.name + m.desc).filterNot(provided.map(m => m.name + m.desc).toSet)
    if (has(node.access, ACC_ABSTRACT)) Nil else missing.map(method => s"no body for $method")
  }

  private def lineage(name: String): List[ClassNode] =
    find(name).toList.flatMap(node => node :: parentsOf(node).flatMap(lineage)).distinct

  private def parentsOf(node: ClassNode): List[String] =
    Option(node.superName).toList ++ node.interfaces.asScala

  private def find(name: String): Option[ClassNode] = classes.getOrElseUpdate(name, read(name))

  private def read(name: String) = Option(loader.getResourceAsStream(s"$name.class")).map { bytes =>
    val node = new ClassNode
    try new ClassReader(bytes).accept(node, ClassReader.SKIP_DEBUG)
    finally bytes.close()
    node
  }

  private def isTheJvms(name: String) = name.startsWith("[") || name.startsWith("java/")

  private def isStatic(handle: Handle) = handle.getTag == H_INVOKESTATIC

  private def has(access: Int, flags: Int) = (access & flags) != 0
}
